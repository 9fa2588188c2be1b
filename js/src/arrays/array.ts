// An array function only records a step. Reading a value sends the steps behind it to the worker
// as one program, where the engine checks, fuses and runs them.

import { ShoalError } from "../error.ts";
import { type Packed, unpack, type Values } from "../packed.ts";
import { engine } from "./engine.ts";
import { link, type Step } from "./program.ts";

const collected = new FinalizationRegistry<number>((id) => engine.release(id));

/** An immutable array. Its values, its shape and any mistake in making it come with `read`. */
export class NDArray {
  /** @internal The step that makes it, or the worker's number for it, or nothing once released. */
  origin: Step | number | undefined;
  /** @internal Which of that step's results it is. */
  readonly output: number;

  /** @internal */
  constructor(origin: Step | number, output = 0) {
    this.origin = origin;
    this.output = output;
    if (typeof origin === "number") collected.register(this, origin);
  }

  async read(): Promise<Values> {
    const [packed] = await inTurn(() => compute([this], true));
    return unpack(packed as Packed);
  }

  /** The only value. */
  async item(): Promise<number> {
    const { data, shape, dtype } = await this.read();
    if (data.length === 1 && !dtype.endsWith("f16")) return Number(data[0]);
    throw new ShoalError("invalid", `item: needs one plain number, not ${dtype} [${shape}]`);
  }

  /** Frees its memory after the reads that have begun, without waiting for garbage collection. */
  release(): void {
    void inTurn(async () => {
      if (typeof this.origin === "number") engine.release(this.origin);
      this.origin = undefined;
    });
  }
}

let lastSerial = 0;
let pendingSeed: number | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Steps that were recorded after this have greater serials. */
export function currentSerial(): number {
  return lastSerial;
}

export function seed(value: number): void {
  void inTurn(async () => {
    pendingSeed = value;
  });
}

/** The results of a step that `isKept` are stored once computed, and so are never made twice. */
export function recordAll(name: string, args: unknown[], count: number, isKept = true): NDArray[] {
  // The caller may change its lists before they are read.
  const own = args.map((item) => (Array.isArray(item) ? [...item] : item));
  const step: Step = { name, args: own, serial: ++lastSerial, kept: [] };
  const results = Array.from({ length: count }, (_, output) => new NDArray(step, output));
  if (isKept) step.kept = results;
  return results;
}

export function record(name: string, args: unknown[], isKept = false): NDArray {
  return recordAll(name, args, 1, isKept)[0] as NDArray;
}

/** A program depends on what the one before it has stored, so they take turns. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

/** Stores `arrays` in the worker. It needs its turn. */
export async function compute(arrays: NDArray[], isRead = false): Promise<Packed[]> {
  const { program, outputs } = link(arrays);
  const ids = outputs.map(({ origin }) => (typeof origin === "number" ? origin : engine.hold()));
  const request = { program, ids, reads: isRead ? arrays.length : 0, seed: pendingSeed };
  pendingSeed = undefined;
  try {
    const values = await engine.call<Packed[]>("evaluate", request);
    for (const [at, array] of outputs.entries()) {
      if (typeof array.origin === "number") continue;
      array.origin = ids[at] as number;
      collected.register(array, array.origin);
    }
    return values;
  } finally {
    engine.release(...ids.filter((id, at) => outputs[at]?.origin !== id));
  }
}

/** Computes the arrays in one plan, and keeps them on the device. */
export async function evaluate(...arrays: NDArray[]): Promise<void> {
  await inTurn(() => compute(arrays));
}
