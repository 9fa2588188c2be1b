// The same ONNX files and inputs through Shoal and ONNX Runtime, in turns.

import type * as Shoal from "shoal/onnx";

type Library = Pick<typeof Shoal, "InferenceSession" | "Tensor">;
type Feeds = Record<string, Shoal.Tensor>;

/** Smooth, and the same in each run. */
const wave = (count: number) => Float32Array.from({ length: count }, (_, at) => Math.sin(at / 7));

function feedsOf({ Tensor }: Library, model: string): Feeds {
  const row = (count: number, id: (at: number) => number) =>
    new Tensor(
      "int64",
      Array.from({ length: count }, (_, at) => id(at)),
      [1, count],
    );
  switch (model) {
    case "minilm":
      return {
        input_ids: row(128, (at) => 2000 + 37 * at),
        attention_mask: row(128, () => 1),
        token_type_ids: row(128, () => 0),
      };
    case "detection":
      return { x: new Tensor("float32", wave(3 * 640 * 640), [1, 3, 640, 640]) };
    case "piper":
      return {
        input: row(101, (at) => (at % 2 ? 0 : 14 + ((at * 7) % 25))),
        input_lengths: new Tensor("int64", [101], [1]),
        // No noise, so that both make the same length of sound.
        scales: new Tensor("float32", [0, 1, 0], [3]),
      };
    case "kokoro":
      return {
        input_ids: row(52, (at) => (at % 51 ? 50 + ((at * 7) % 15) : 0)),
        style: new Tensor(
          "float32",
          wave(256).map((value) => value / 10),
          [1, 256],
        ),
        speed: new Tensor("float32", [1], [1]),
      };
    default:
      throw new Error(`there are no inputs for ${model}`);
  }
}

export interface Timing {
  name: string;
  /** Medians, in milliseconds. */
  shoal: number;
  peer: number;
}

/** They take turns, so that a busy machine slows both. A GPU is at its best under steady work, so
 * there each turn starts with a quarter of a second of runs that are not timed. */
export async function race(
  name: string,
  rounds: number,
  isOnGpu: boolean,
  ours: () => Promise<unknown>,
  theirs: () => Promise<unknown>,
): Promise<Timing> {
  const warmUps = 2;
  const times = { shoal: [] as number[], peer: [] as number[] };
  for (let round = -warmUps; round < rounds; ++round) {
    for (const [side, run] of [
      ["shoal", ours],
      ["peer", theirs],
    ] as const) {
      // The other's threads spin for a while after their work.
      await new Promise((wake) => setTimeout(wake, 100));
      for (const end = performance.now() + 250; isOnGpu && performance.now() < end; ) await run();
      const began = performance.now();
      await run();
      if (round >= 0) times[side].push(performance.now() - began);
    }
  }
  const median = (all: number[]) => all.sort((a, b) => a - b)[all.length >> 1] as number;
  return { name, shoal: median(times.shoal), peer: median(times.peer) };
}

export async function raceModels(
  shoal: Library,
  peer: Library,
  files: Record<string, string>,
  provider: string,
  rounds: number,
): Promise<Timing[]> {
  const timings = [];
  for (const [name, file] of Object.entries(files)) {
    const open = async (library: Library) => {
      const session = await library.InferenceSession.create(file, {
        executionProviders: [provider],
      });
      const feeds = feedsOf(library, name);
      const run = async () => Object.values(await session.run(feeds))[0] as Shoal.Tensor;
      return { session, run };
    };
    const [ours, theirs] = [await open(shoal), await open(peer)];
    const [found, expected] = [await ours.run(), await theirs.run()];
    if (found.size !== expected.size) throw new Error(`${name}: the outputs differ in size`);
    timings.push(await race(name, rounds, provider === "webgpu", ours.run, theirs.run));
    await Promise.all([ours.session.release(), theirs.session.release()]);
  }
  return timings;
}
