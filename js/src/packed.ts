// Arrays as they cross between a page and a module.

import { ShoalError } from "./error.ts";

const containers = {
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  bool: Uint8Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

export type DType = keyof typeof containers;
export type TypedArray = InstanceType<(typeof containers)[DType]>;

/** Row-major. f16 and bf16 are their bits, and a complex number is two floats. */
export interface Values<Data = TypedArray> {
  dtype: DType;
  shape: number[];
  data: Data;
}

export interface Packed {
  dtype: DType;
  shape: readonly number[];
  bytes: Uint8Array<ArrayBuffer>;
}

/** A copy, so that the caller may change its own. It goes in `spare`, if that has its size. */
export function bytesOf(data: ArrayBufferView, spare?: Packed["bytes"]): Packed["bytes"] {
  const copy = spare?.length === data.byteLength ? spare : new Uint8Array(data.byteLength);
  copy.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return copy;
}

export function pack(data: ArrayBufferView, shape?: readonly number[]): Packed {
  const found = Object.entries(containers).find(([, type]) => data instanceof type);
  if (!found) {
    const name = data?.constructor?.name ?? data;
    throw new ShoalError("invalid", `an array cannot be made from a ${name}`);
  }
  const length = data.byteLength / found[1].BYTES_PER_ELEMENT;
  return { dtype: found[0] as DType, shape: shape ?? [length], bytes: bytesOf(data) };
}

export function unpack({ dtype, shape, bytes }: Packed): Values {
  return { dtype, shape: [...shape], data: new containers[dtype](bytes.buffer) };
}
