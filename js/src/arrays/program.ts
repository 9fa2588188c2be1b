// Turns recorded steps into the program that js/native/program.cpp runs.

import { ShoalError } from "../error.ts";
import { currentSerial, NDArray, recordAll } from "./array.ts";
import { engine } from "./engine.ts";

export interface Step {
  name: string;
  /** Arrays, lists of arrays, and plain values. */
  args: unknown[];
  serial: number;
  kept: NDArray[];
}

/** Step 0 stands for the program's inputs. */
interface Reference {
  step: number;
  output: number;
}

export interface Program {
  steps: { name: string; args: unknown[] }[];
  outputs: Reference[];
}

/** The steps behind `outputs`, in order, and the arrays that `isLeaf` stops the search at. */
function collect(outputs: NDArray[], isLeaf: (array: NDArray) => boolean) {
  const steps = new Set<Step>();
  const leaves = new Set<NDArray>();
  const waiting: unknown[] = [...outputs];
  while (waiting.length > 0) {
    const item = waiting.pop();
    if (!(item instanceof NDArray)) continue;
    if (typeof item.origin !== "object" || isLeaf(item)) {
      leaves.add(item);
    } else if (!steps.has(item.origin)) {
      steps.add(item.origin);
      waiting.push(...item.origin.args.flat());
    }
  }
  return { steps: [...steps].sort((a, b) => a.serial - b.serial), leaves: [...leaves] };
}

/** `first` are steps that come before the rest, and `leaves` says where those arrays are. */
function write(
  first: Program["steps"],
  steps: Step[],
  leaves: Map<NDArray, Reference>,
  outputs: NDArray[],
): Program {
  const places = new Map(steps.map((step, at) => [step, 1 + first.length + at]));
  const refer = (array: NDArray): Reference =>
    leaves.get(array) ?? { step: places.get(array.origin as Step) as number, output: array.output };
  const convert = (item: unknown): unknown =>
    item instanceof NDArray ? refer(item) : Array.isArray(item) ? item.map(convert) : item;
  const rest = steps.map(({ name, args }) => ({ name, args: args.map(convert) }));
  return { steps: [...first, ...rest], outputs: outputs.map(refer) };
}

export function checkArrays(items: unknown[], what: string): asserts items is NDArray[] {
  if (items.every((item) => item instanceof NDArray)) return;
  throw new ShoalError("invalid", `${what} must be an array of Shoal's, as from array()`);
}

/** The program for `wanted`. Its outputs are those, and then all else that must be kept. */
export function link(wanted: NDArray[]): { program: Program; outputs: NDArray[] } {
  checkArrays(wanted, "each value to compute");
  const { steps, leaves } = collect(wanted, () => false);
  if (steps.some(({ name }) => name === "input")) {
    throw new ShoalError("invalid", "an array inside a gradient or a loss cannot be read");
  }
  const stored = leaves.map(({ origin }) => {
    if (typeof origin === "number" && engine.holds(origin))
      return { name: "stored", args: [origin] };
    throw new ShoalError("invalid", "an array has been released");
  });
  const kept = steps.flatMap((step) => step.kept.filter(({ origin }) => origin === step));
  const outputs = [...new Set([...wanted, ...kept])];
  const places = new Map(leaves.map((leaf, at) => [leaf, { step: 1 + at, output: 0 }]));
  return { program: write(stored, steps, places, outputs), outputs };
}

/** Records a function. The program's inputs are its arguments, then the arrays that it captured. */
export function trace(count: number, body: (inputs: NDArray[]) => NDArray) {
  const inputs = recordAll("input", [], count, false);
  const start = currentSerial();
  const result = body(inputs);
  checkArrays([result], "the function's result");
  const { steps, leaves } = collect([result], ({ origin }) => (origin as Step).serial <= start);
  const captured = leaves.filter((leaf) => !inputs.includes(leaf));
  const places = new Map(
    [...inputs, ...captured].map((leaf, output) => [leaf, { step: 0, output }]),
  );
  return { program: write([], steps, places, [result]), captured };
}
