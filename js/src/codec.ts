// shoal/codec: compression of arrays with a guaranteed error bound.

import { platform } from "#platform";
import { Engine } from "./engine.ts";
import { ShoalError } from "./error.ts";
import { bytesOf, type Packed, pack, unpack, type Values } from "./packed.ts";
import type { Device } from "./settings.ts";

export * from "./common.ts";

const engine = new Engine({
  single: [
    new URL("../wasm/codec.js", import.meta.url),
    new URL("../wasm/codec.wasm", import.meta.url),
  ],
  threaded: [
    new URL("../wasm/codec-threads.js", import.meta.url),
    new URL("../wasm/codec-threads.wasm", import.meta.url),
  ],
});

export type Field = Values<Float32Array | Float64Array>;

export interface CodecOptions {
  device?: Device;
  signal?: AbortSignal;
}

/** Give at most one of the three targets. With none, the stream is lossless. */
export interface CompressOptions extends CodecOptions {
  /** Each cell's error. */
  absolute?: number;
  /** Each cell's error, as a share of the range. */
  relative?: number;
  /** The least PSNR, in dB. */
  psnr?: number;
  /** Marks missing cells. */
  fill?: number;
  effort?: "normal" | "max";
}

export async function compress(
  data: Float32Array | Float64Array,
  shape: readonly number[],
  options: CompressOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const { fill, effort = "normal", device, signal } = options;
  const [target, other] = (["absolute", "relative", "psnr"] as const).filter(
    (name) => options[name] !== undefined,
  );
  if (other) throw new ShoalError("invalid", `give ${target} or ${other}, but not both`);
  const array = pack(data, shape);
  const request = {
    array,
    target: target ?? "lossless",
    value: target && options[target],
    fill,
    effort,
  };
  return engine.call("compress", request, { device, signal, transfer: [array.bytes.buffer] });
}

export async function decompress(
  stream: Uint8Array | ArrayBuffer,
  { device, signal }: CodecOptions = {},
): Promise<Field> {
  if (!(stream instanceof Uint8Array || stream instanceof ArrayBuffer)) {
    throw new ShoalError("invalid", "decompress needs a Uint8Array or an ArrayBuffer");
  }
  const bytes = bytesOf(stream instanceof ArrayBuffer ? new Uint8Array(stream) : stream);
  const options = { device, signal, transfer: [bytes.buffer] };
  return unpack(await engine.call<Packed>("decompress", { bytes }, options)) as Field;
}

export interface StreamInfo {
  dtype: "f32" | "f64";
  shape: number[];
  /** The unit of random access. */
  brick: number[];
  /** No cell is further than this from the original. */
  bound: number;
}

export interface ReadOptions extends CodecOptions {
  /** Axes past the last range are whole. */
  region?: readonly (readonly [start: number, stop: number])[];
  /** Above 0, a preview of every 2^level-th cell along each axis, with no bound. */
  level?: number;
}

/** Reads a .shz file where it lies, and fetches only the bricks that a region touches. */
export class Reader {
  readonly info: StreamInfo;
  readonly #id: number;

  private constructor(id: number, info: StreamInfo) {
    this.#id = id;
    this.info = info;
  }

  /** A URL's server must answer range requests. */
  static async open(file: string | URL | Blob, { signal }: { signal?: AbortSignal } = {}) {
    const source = file instanceof Blob ? file : platform.resolve(file);
    const id = engine.hold();
    try {
      return new Reader(id, await engine.call("open", { id, source }, { device: "cpu", signal }));
    } catch (error) {
      engine.release(id);
      throw error;
    }
  }

  async read({ region = [], level, device, signal }: ReadOptions = {}): Promise<Field> {
    const request = { id: this.#id, region, level };
    return unpack(await engine.call<Packed>("read", request, { device, signal })) as Field;
  }

  release(): void {
    engine.release(this.#id);
  }
}
