// Factors and solvers. A matrix is an array's last two axes, and the axes before those are a batch.

import { type NDArray, record, recordAll } from "./array.ts";

export const cholesky = (x: NDArray, { upper = false } = {}) => record("cholesky", [x, upper]);
export const lu = (x: NDArray) => recordAll("lu", [x], 3) as [p: NDArray, l: NDArray, u: NDArray];
export const qr = (x: NDArray, { complete = false } = {}) =>
  recordAll("qr", [x, complete], 2) as [q: NDArray, r: NDArray];

/** `b` is one vector, or matrices whose batch broadcasts against that of `a`. */
export const solve = (a: NDArray, b: NDArray) => record("solve", [a, b]);
export const solveTriangular = (
  a: NDArray,
  b: NDArray,
  { lower = false, unitDiagonal = false } = {},
) => record("solveTriangular", [a, b, lower, unitDiagonal]);

export const inv = (x: NDArray) => record("inv", [x]);
export const det = (x: NDArray) => record("det", [x]);
export const slogdet = (x: NDArray) =>
  recordAll("slogdet", [x], 2) as [sign: NDArray, logabsdet: NDArray];
