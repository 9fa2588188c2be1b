import { type DeviceInfo, Engine } from "../engine.ts";
import { ShoalError } from "../error.ts";
import { type FileSource, type LoadOptions, loadModel, type ModelSource } from "../models.ts";
import type { DType, Packed } from "../packed.ts";
import { checkThreads, type Device, settings } from "../settings.ts";
import { packTensor, Tensor, type TensorType, typeOfPort, unpackTensor } from "./tensor.ts";

/** Of ONNX Runtime's `env`, only `wasm.numThreads` has an effect. 0 leaves it to `configure`. */
export const env: {
  wasm: { numThreads?: number; [other: string]: unknown };
  [other: string]: unknown;
} = { wasm: {} };

const engine = new Engine(
  {
    single: [
      new URL("../wasm/onnx.js", import.meta.url),
      new URL("../wasm/onnx.wasm", import.meta.url),
    ],
    threaded: [
      new URL("../wasm/onnx-threads.js", import.meta.url),
      new URL("../wasm/onnx-threads.wasm", import.meta.url),
    ],
  },
  () => checkThreads(env.wasm.numThreads || settings.threads),
);

export interface SessionOptions extends Omit<LoadOptions, "device"> {
  /** "webgpu" and "wasm", of which the first that works is used. Other names are passed over. */
  executionProviders?: readonly (string | { name: string })[];
  externalData?: readonly { path: string; data: FileSource }[];
  /** ONNX Runtime's other options have no effect. */
  [other: string]: unknown;
}

export interface RunOptions {
  signal?: AbortSignal;
}

export interface ValueMetadata {
  name: string;
  isTensor: boolean;
  type: TensorType;
  /** A free axis has its name, or "". */
  shape: (number | string)[];
}

interface Port extends Omit<ValueMetadata, "type"> {
  elementType: string;
  dtype: DType;
}

interface Ports {
  inputs: Port[];
  outputs: Port[];
}

function deviceOf({ executionProviders }: SessionOptions): Device {
  if (!executionProviders?.length) return settings.device;
  const names = executionProviders.map((given) => (typeof given === "string" ? given : given.name));
  const [first, ...rest] = names.filter((name) => ["webgpu", "wasm", "cpu"].includes(name));
  if (!first) {
    throw new ShoalError(
      "unsupported",
      `the providers are webgpu and wasm, not ${names.join(", ")}`,
    );
  }
  if (first !== "webgpu") return "cpu";
  return rest.length > 0 ? "auto" : "gpu";
}

type Input = Packed & { name: string };

function metadataOf({ name, isTensor, shape, elementType, dtype }: Port): ValueMetadata {
  return { name, isTensor, shape, type: typeOfPort(elementType, dtype) };
}

export class InferenceSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly device: DeviceInfo;
  readonly #id: number;
  readonly #ports: Ports;
  /** The last run's copies of its inputs. Filling fresh memory takes longer than a GPU's run. */
  #spent: Input[] = [];

  private constructor(id: number, ports: Ports, device: DeviceInfo) {
    this.#id = id;
    this.#ports = ports;
    this.device = device;
    this.inputNames = ports.inputs.map(({ name }) => name);
    this.outputNames = ports.outputs.map(({ name }) => name);
  }

  /** As in ONNX Runtime, a string is a URL. */
  static async create(model: FileSource, options: SessionOptions = {}): Promise<InferenceSession> {
    const beside = (options.externalData ?? []).map(({ path, data }) => [
      path.replace(/^\.\//, ""),
      data,
    ]);
    const file = "model.onnx";
    return InferenceSession.#load({ ...Object.fromEntries(beside), [file]: model }, options, file);
  }

  /** By a name such as "minilm" or "owner/name:onnx/model.onnx". */
  static async fromHub(name: string, options: SessionOptions = {}): Promise<InferenceSession> {
    return InferenceSession.#load(name, options);
  }

  static async #load(source: ModelSource, options: SessionOptions, file?: string) {
    const { precision, onProgress, signal } = options;
    const details = { device: deviceOf(options), precision, onProgress, signal, file };
    const { id, facts, device } = await loadModel<Ports>(engine, source, details);
    if ([...facts.inputs, ...facts.outputs].every(({ isTensor }) => isTensor)) {
      return new InferenceSession(id, facts, device);
    }
    engine.releaseModel(id);
    throw new ShoalError("unsupported", "a model's inputs and outputs must all be tensors");
  }

  get inputMetadata(): ValueMetadata[] {
    return this.#ports.inputs.map(metadataOf);
  }

  get outputMetadata(): ValueMetadata[] {
    return this.#ports.outputs.map(metadataOf);
  }

  run(feeds: Record<string, Tensor>, options?: RunOptions): Promise<Record<string, Tensor>>;
  run(
    feeds: Record<string, Tensor>,
    fetches: readonly string[] | Record<string, null>,
    options?: RunOptions,
  ): Promise<Record<string, Tensor>>;
  async run(feeds: Record<string, Tensor>, second: object = {}, third?: RunOptions) {
    const named = Array.isArray(second)
      ? second
      : Object.keys(second).filter((name) => this.outputNames.includes(name));
    const { signal } = (named.length > 0 ? third : (second as RunOptions)) ?? {};
    const wanted = (named.length > 0 ? named : this.outputNames).map((name) => {
      const port = this.#ports.outputs.find((output) => output.name === name);
      if (!port) throw new ShoalError("invalid", `the model has no output "${name}"`);
      return port;
    });
    const inputs = Object.entries(feeds ?? {}).map(([name, tensor]) => {
      if (!(tensor instanceof Tensor)) throw new ShoalError("invalid", `"${name}" is not a Tensor`);
      return {
        name,
        ...packTensor(
          tensor,
          this.#spent.find((input) => input.name === name),
        ),
      };
    });
    this.#spent = [];
    const { outputs, spent } = await engine.call<{ outputs: Packed[]; spent: Input[] }>(
      "run",
      { id: this.#id, inputs, outputs: wanted.map(({ name }) => name) },
      { device: this.device.kind, signal, transfer: inputs.map(({ bytes }) => bytes.buffer) },
    );
    this.#spent = spent;
    return Object.fromEntries(
      wanted.map((port, at) => [port.name, unpackTensor(outputs[at] as Packed, port.elementType)]),
    );
  }

  async release(): Promise<void> {
    this.#spent = [];
    engine.releaseModel(this.#id);
  }
}
