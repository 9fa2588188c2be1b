import { NDArray, record, recordAll } from "./array.ts";
import { checkArrays, trace } from "./program.ts";

/** Arrays by name. */
export type Weights = Record<string, NDArray>;

export function named(names: string[], arrays: NDArray[]): Weights {
  return Object.fromEntries(names.map((name, at) => [name, arrays[at] as NDArray]));
}

/** The value of `f`, which must be one real number, and its gradient in its argument's form. */
export function valueAndGrad<Argument extends NDArray | Weights = NDArray>(
  f: (argument: Argument) => NDArray,
): (argument: Argument) => [value: NDArray, gradient: Argument] {
  return (argument) => {
    const isOne = argument instanceof NDArray;
    const arrays: unknown[] =
      isOne || !(argument instanceof Object) ? [argument] : Object.values(argument);
    checkArrays(arrays, "a gradient's argument");
    const inForm = (flat: NDArray[]) =>
      (isOne ? flat[0] : named(Object.keys(argument), flat)) as Argument;
    const { program, captured } = trace(arrays.length, (inputs) => f(inForm(inputs)));
    const [value, ...gradients] = recordAll(
      "valueAndGrad",
      [program, arrays, captured],
      1 + arrays.length,
    );
    return [value as NDArray, inForm(gradients)];
  };
}

export function grad<Argument extends NDArray | Weights = NDArray>(
  f: (argument: Argument) => NDArray,
) {
  return (argument: Argument): Argument => valueAndGrad(f)(argument)[1];
}

/** The same values, through which no gradient flows. */
export const stopGradient = (x: NDArray) => record("stopGradient", [x]);
