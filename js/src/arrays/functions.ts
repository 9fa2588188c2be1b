// Array functions, with NumPy's names and rules. docs/arrays.md describes them.

import { ShoalError } from "../error.ts";
import { type DType, pack, type TypedArray } from "../packed.ts";
import { type NDArray, record, recordAll } from "./array.ts";

/** A number takes the type of the array that it meets. */
export type Operand = NDArray | number | boolean;
export type Shape = readonly number[];

const listed = (axes?: number | Shape) => (axes === undefined ? axes : [axes].flat());
const unary = (name: string) => (x: Operand) => record(name, [x]);
const binary = (name: string) => (a: Operand, b: Operand) => record(name, [a, b]);
const reduction =
  (name: string) =>
  (x: NDArray, axes?: number | Shape, keepdims = false) =>
    record(name, [x, listed(axes), keepdims]);
const spread =
  (name: string) =>
  (x: NDArray, axes?: number | Shape, keepdims = false, correction = 0) =>
    record(name, [x, listed(axes), keepdims, correction]);

/** Copies row-major values. A list of numbers gives f32. */
export function array(values: TypedArray | readonly number[], shape?: Shape): NDArray {
  if (Array.isArray(values) && !values.every((value) => typeof value === "number")) {
    throw new ShoalError("invalid", "array: give a flat list of numbers, and a shape");
  }
  const data = Array.isArray(values) ? new Float32Array(values) : (values as TypedArray);
  return record("array", [pack(data, shape && [...shape])], true);
}

export const full = (shape: Shape, value: Operand, dtype: DType = "f32") =>
  record("full", [shape, value, dtype]);
export const zeros = (shape: Shape, dtype?: DType) => full(shape, 0, dtype);
export const ones = (shape: Shape, dtype?: DType) => full(shape, 1, dtype);
/** Whole numbers give i32, and any others f32. */
export function arange(start: number, stop: number, step = 1, dtype?: DType): NDArray {
  return [start, stop, step].every(Number.isInteger)
    ? record("arange", [start, stop, step, dtype ?? "i32"])
    : record("floatRange", [start, stop, step, dtype ?? "f32"]);
}
export const linspace = (
  start: number,
  stop: number,
  count: number,
  dtype: DType = "f32",
  endpoint = true,
) => record("linspace", [start, stop, count, dtype, endpoint]);
/** The diagonal `k` lies above the main one, or below it if negative. */
export const eye = (rows: number, columns = rows, k = 0, dtype: DType = "f32") =>
  record("eye", [rows, columns, k, dtype]);
export const diag = (x: NDArray, k = 0) => record("diag", [x, k]);
export const tril = (x: NDArray, k = 0) => record("tril", [x, k]);
export const triu = (x: NDArray, k = 0) => record("triu", [x, k]);
export const meshgrid = (vectors: readonly NDArray[], indexing: "xy" | "ij" = "xy") =>
  recordAll("meshgrid", [vectors, indexing], vectors.length, false);

/** One length may be -1. */
export const reshape = (x: NDArray, shape: Shape) => record("reshape", [x, shape]);
/** With no axes, reverses them. */
export const transpose = (x: NDArray, axes: Shape = []) => record("transpose", [x, axes]);
export const expandDims = (x: NDArray, axis: number) => record("expandDims", [x, [axis]]);
export const squeeze = (x: NDArray, axis: number) => record("squeeze", [x, [axis]]);
export const broadcastTo = (x: NDArray, shape: Shape) => record("broadcastTo", [x, shape]);
/** Python's `start:stop:step` along one axis. */
export const slice = (x: NDArray, axis: number, start?: number, stop?: number, step = 1) =>
  record("slice", [x, axis, start, stop, step]);
export const concatenate = (arrays: readonly NDArray[], axis = 0) =>
  record("concatenate", [arrays, axis]);
export const stack = (arrays: readonly NDArray[], axis = 0) => record("stack", [arrays, axis]);
export const take = (x: NDArray, indices: Operand, axis = 0) => record("take", [x, indices, axis]);
export const roll = (x: NDArray, shifts: number | Shape, axes?: number | Shape) =>
  record("roll", [x, [shifts].flat(), listed(axes)]);
export const repeat = (x: NDArray, counts: NDArray | number, axis = 0) =>
  record("repeat", [x, counts, axis]);
/** `x` with `values` in place of as many elements from `starts` on. */
export const updateSlice = (x: NDArray, values: NDArray, starts: Shape) =>
  record("updateSlice", [x, values, starts]);
export const bincount = (x: NDArray, weights?: NDArray, minlength = 0) =>
  record("bincount", [x, weights, undefined, minlength]);
export const astype = (x: Operand, dtype: DType) => record("astype", [x, dtype]);
export const oneHot = (indices: NDArray, classes: number, dtype: DType = "f32") =>
  record("oneHot", [indices, classes, dtype]);
export const sort = (x: NDArray, axis = -1) => record("sort", [x, axis]);
export const argsort = (x: NDArray, axis = -1) => record("argsort", [x, axis]);
export const topK = (x: NDArray, count: number, axis = -1) =>
  recordAll("topK", [x, count, axis, true], 2) as [values: NDArray, positions: NDArray];

export const negative = unary("negative");
export const abs = unary("abs");
export const sign = unary("sign");
export const square = unary("square");
export const floor = unary("floor");
export const ceil = unary("ceil");
export const round = (x: Operand, decimals = 0) => record("round", [x, decimals]);
export const sqrt = unary("sqrt");
export const exp = unary("exp");
export const log = unary("log");
export const sin = unary("sin");
export const cos = unary("cos");
export const tanh = unary("tanh");
export const erf = unary("erf");
export const sigmoid = unary("sigmoid");
export const relu = unary("relu");
export const gelu = unary("gelu");
export const real = unary("real");
export const imag = unary("imag");
export const conj = unary("conj");
export const angle = unary("angle");

export const add = binary("add");
export const subtract = binary("subtract");
export const multiply = binary("multiply");
export const divide = binary("divide");
export const power = binary("power");
export const maximum = binary("maximum");
export const minimum = binary("minimum");
export const equal = binary("equal");
export const less = binary("less");
export const greater = binary("greater");
export const complex = binary("complex");
export const where = (condition: Operand, a: Operand, b: Operand) =>
  record("where", [condition, a, b]);
export const clip = (x: NDArray, low?: Operand, high?: Operand) => record("clip", [x, low, high]);

export const sum = reduction("sum");
export const prod = reduction("prod");
export const mean = reduction("mean");
export const max = reduction("max");
export const min = reduction("min");
/** NumPy's `var`. `correction` is taken from the number of samples. */
export const variance = spread("variance");
export const std = spread("std");
export const median = reduction("median");
export const diff = (x: NDArray, n = 1, axis = -1) => record("diff", [x, n, axis]);
export const interp = (
  x: Operand,
  points: NDArray,
  values: NDArray,
  left?: Operand,
  right?: Operand,
) => record("interp", [x, points, values, left, right]);
export const argmax = (x: NDArray, axis = -1) => record("argmax", [x, axis, false]);
export const argmin = (x: NDArray, axis = -1) => record("argmin", [x, axis, false]);
export const cumsum = (x: NDArray, axis = -1) => record("cumsum", [x, axis]);
export const softmax = (x: NDArray, axis = -1) => record("softmax", [x, axis]);

export const matmul = (a: NDArray, b: NDArray) => record("matmul", [a, b]);
export const dot = binary("dot");
export const einsum = (equation: string, ...operands: NDArray[]) =>
  record("einsum", [equation, operands]);
