import { ShoalError } from "../error.ts";
import { bytesOf, type DType, type Packed } from "../packed.ts";

/** ONNX Runtime's types, each with its container, the engine's type, and ONNX's own name. */
const types = {
  float32: [Float32Array, "f32", "float"],
  float64: [Float64Array, "f64", "double"],
  int8: [Int8Array, "i8", "int8"],
  uint8: [Uint8Array, "u8", "uint8"],
  int16: [Int16Array, "i16", "int16"],
  uint16: [Uint16Array, "u16", "uint16"],
  int32: [Int32Array, "i32", "int32"],
  uint32: [Uint32Array, "u32", "uint32"],
  int64: [BigInt64Array, "i64", "int64"],
  uint64: [BigUint64Array, "u64", "uint64"],
  bool: [Uint8Array, "bool", "bool"],
  float16: [Float16Array, "f16", "float16"],
} as const;

export type TensorType = keyof typeof types;
export type TensorData<Type extends TensorType = TensorType> = InstanceType<
  (typeof types)[Type][0]
>;
type Numbers = readonly (number | bigint | boolean)[];

const names = Object.keys(types) as TensorType[];

function typeOfData(data: unknown): TensorType {
  if (data instanceof Uint8ClampedArray) return "uint8";
  if (Array.isArray(data) && typeof data[0] === "boolean") return "bool";
  const type = names.find((name) => data instanceof types[name][0]);
  if (type) return type;
  throw new ShoalError("invalid", "Tensor: name a type, or give a typed array");
}

function contain(type: TensorType, data: unknown): TensorData {
  if (!names.includes(type)) throw new ShoalError("unsupported", `Tensor: no type is "${type}"`);
  const container = types[type][0];
  if (data instanceof container) return data as TensorData;
  if (Array.isArray(data)) {
    if (type === "int64") return BigInt64Array.from(data, BigInt);
    if (type === "uint64") return BigUint64Array.from(data, BigInt);
    return new (container as Float64ArrayConstructor)(data);
  }
  const isBits =
    (type === "float16" && data instanceof Uint16Array) ||
    (type === "uint8" && data instanceof Uint8ClampedArray);
  if (isBits) return new container(data.buffer as ArrayBuffer, data.byteOffset, data.length);
  throw new ShoalError("invalid", `Tensor: ${type} needs a ${container.name} or a list`);
}

/** As ONNX Runtime Web's, on the CPU. */
export class Tensor<Type extends TensorType = TensorType> {
  readonly type: Type;
  readonly dims: readonly number[];
  readonly size: number;
  readonly location = "cpu";
  #data: TensorData<Type> | undefined;

  constructor(type: Type, data: ArrayBufferView | Numbers, dims?: readonly number[]);
  constructor(data: ArrayBufferView | readonly boolean[], dims?: readonly number[]);
  constructor(...given: unknown[]) {
    const [type, data, dims] =
      typeof given[0] === "string" ? given : [typeOfData(given[0]), ...given];
    this.type = type as Type;
    this.#data = contain(this.type, data) as TensorData<Type>;
    this.size = this.#data.length;
    this.dims = (dims as number[] | undefined) ?? [this.size];
    const isShape =
      Array.isArray(this.dims) &&
      this.dims.every((length) => Number.isInteger(length) && length >= 0);
    if (!isShape || this.dims.reduce((a, b) => a * b, 1) !== this.size) {
      throw new ShoalError("invalid", `Tensor: ${this.size} values do not fill [${this.dims}]`);
    }
  }

  get data(): TensorData<Type> {
    if (!this.#data) throw new ShoalError("invalid", "the tensor has been disposed");
    return this.#data;
  }

  async getData(): Promise<TensorData<Type>> {
    return this.data;
  }

  reshape(dims: readonly number[]): Tensor<Type> {
    return new Tensor(this.type, this.data, dims);
  }

  dispose(): void {
    this.#data = undefined;
  }
}

/** By ONNX's name for a port's type, or else by the type that the engine holds it in. */
export function typeOfPort(elementType: string, dtype: DType): TensorType {
  const type =
    names.find((name) => types[name][2] === elementType) ??
    names.findLast((name) => types[name][1] === dtype);
  if (type) return type;
  throw new ShoalError("unsupported", `a Tensor cannot hold ${elementType || dtype}`);
}

export function packTensor({ type, data, dims }: Tensor, spare?: Packed): Packed {
  return { dtype: types[type][1], shape: dims, bytes: bytesOf(data, spare?.bytes) };
}

export function unpackTensor(packed: Packed, elementType: string): Tensor {
  const type = typeOfPort(elementType, packed.dtype);
  return new Tensor(type, new types[type][0](packed.bytes.buffer), packed.shape);
}
