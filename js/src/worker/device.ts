// An open GPU, for src/backend/gpu/driver/web. Its objects go by numbers, and addresses are those
// of the module's memory. No method throws: a failure sets `status`.

import { messageOf } from "../error.ts";

/** As in driver.h. */
const Status = { ok: 0, outOfMemory: 1, lost: 2, failed: 3 };
const BufferKind = { array: 0, upload: 1, readback: 2 };

interface Buffer {
  /** An upload buffer has none. */
  gpu?: GPUBuffer;
  /** Of a staging buffer's memory; 0 for an array, and once it is released. */
  address: number;
}

interface Pipeline {
  layout: GPUBindGroupLayout;
  arrays: number;
  compiled?: GPUComputePipeline;
}

class Table<T> extends Map<number, T> {
  #last = 0;

  add(item: T): number {
    this.set(++this.#last, item);
    return this.#last;
  }

  at(id: number): T {
    return this.get(id) as T;
  }
}

export class Device {
  status = Status.ok;
  /** The ticket of the last submission to have finished. */
  finished = 0;

  readonly #device: GPUDevice;
  readonly #memory: () => ArrayBuffer;
  readonly #explain: (message: string) => void;
  readonly #parameters: GPUBufferBinding;
  readonly #buffers = new Table<Buffer>();
  readonly #pipelines = new Table<Pipeline>();
  readonly #bindings = new Table<GPUBindGroup>();
  readonly #layouts = new Map<string, GPUBindGroupLayout>();
  readonly #running = new Map<number, Promise<void>>();
  #compiling: Promise<void>[] = [];
  #submitted = 0;

  constructor(
    device: GPUDevice,
    memory: () => ArrayBuffer,
    explain: (message: string) => void,
    dispatchBytes: number,
    submissionBytes: number,
  ) {
    this.#device = device;
    this.#memory = memory;
    this.#explain = explain;
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ size: submissionBytes + dispatchBytes, usage });
    this.#parameters = { buffer, size: dispatchBytes };
    device.onuncapturederror = ({ error }) =>
      this.#fail(
        error.message,
        error instanceof GPUOutOfMemoryError ? Status.outOfMemory : undefined,
      );
    void device.lost.then(() => {
      this.status = Status.lost;
    });
  }

  /** Gives 0 if there is no room. */
  async createBuffer(kind: number, size: number, address: number): Promise<number> {
    if (kind === BufferKind.upload) return this.#buffers.add({ address });
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const usage = COPY_DST | (kind === BufferKind.array ? STORAGE | COPY_SRC : MAP_READ);
    // Asking costs a round trip to the GPU's process. A small buffer's failure shows later.
    const asks = size >= 16 << 20;
    if (asks) this.#device.pushErrorScope("out-of-memory");
    const gpu = this.#device.createBuffer({ size, usage });
    if (asks && (await this.#device.popErrorScope().catch(() => null))) return 0;
    return this.#buffers.add({ gpu, address });
  }

  releaseBuffer(id: number): void {
    const buffer = this.#buffers.at(id);
    this.#buffers.delete(id);
    const isBeingRead = buffer.address !== 0 && buffer.gpu?.mapState !== "unmapped";
    buffer.address = 0;
    if (!isBeingRead) buffer.gpu?.destroy();
  }

  createPipeline(code: string, arrays: number, written: number): number {
    const pipeline: Pipeline = { layout: this.#layoutOf(arrays, written), arrays };
    const compile = async () => {
      const module = this.#device.createShaderModule({ code });
      const layout = this.#device.createPipelineLayout({ bindGroupLayouts: [pipeline.layout] });
      const compute = { module, entryPoint: "main" };
      pipeline.compiled = await this.#device.createComputePipelineAsync({ layout, compute });
    };
    this.#compiling.push(compile().catch((error) => this.#fail(messageOf(error))));
    return this.#pipelines.add(pipeline);
  }

  arraysOf(pipeline: number): number {
    return this.#pipelines.at(pipeline).arrays;
  }

  createBindings(pipeline: number, arrays: number[]): number {
    const bound = arrays.map((id) => ({ buffer: this.#buffers.at(id).gpu as GPUBuffer }));
    const entries = [this.#parameters, ...bound].map((resource, binding) => ({
      binding,
      resource,
    }));
    const { layout } = this.#pipelines.at(pipeline);
    return this.#bindings.add(this.#device.createBindGroup({ layout, entries }));
  }

  releaseBindings(id: number): void {
    this.#bindings.delete(id);
  }

  /** Gives the submission's ticket. */
  async submit(commands: number, count: number, parameters: number, parameterBytes: number) {
    await Promise.all(this.#compiling);
    this.#compiling = [];
    if (this.status !== Status.ok) return 0;
    const ticket = ++this.#submitted;
    const done: Promise<unknown>[] = [];
    try {
      this.#write(this.#parameters.buffer, 0, parameters, parameterBytes);
      const readbacks = this.#encode(new Uint32Array(this.#memory(), commands, 6 * count));
      for (const [buffer, bytes] of readbacks) done.push(this.#readBack(buffer, bytes));
      // A mapping waits for its submission already, and a second wait would cost a round trip.
      if (done.length === 0) done.push(this.#device.queue.onSubmittedWorkDone());
    } catch (error) {
      this.#fail(messageOf(error));
    }
    this.#running.set(ticket, this.#finish(ticket, done));
    return ticket;
  }

  async wait(ticket: number): Promise<void> {
    await this.#running.get(ticket);
  }

  async #finish(ticket: number, done: Promise<unknown>[]): Promise<void> {
    try {
      await Promise.all([this.#running.get(ticket - 1), ...done]);
    } catch (error) {
      // A lost device rejects its mappings, perhaps before it says that it is lost.
      await Promise.race([this.#device.lost, new Promise((wake) => setTimeout(wake, 100))]);
      this.#fail(messageOf(error));
    }
    this.finished = ticket;
    this.#running.delete(ticket);
  }

  /** Submits the commands, and gives the readback buffers that they fill, and how far. */
  #encode(words: Uint32Array): Map<Buffer, number> {
    const readbacks = new Map<Buffer, number>();
    let encoder: GPUCommandEncoder | undefined;
    let pass: GPUComputePassEncoder | undefined;
    const endPass = () => {
      pass?.end();
      pass = undefined;
    };
    const flush = () => {
      endPass();
      if (encoder) this.#device.queue.submit([encoder.finish()]);
      encoder = undefined;
    };
    for (let at = 0; at < words.length; at += 6) {
      const word = (index: number) => words[at + index] as number;
      const [groups, a, b, from, to, bytes] = [
        word(0),
        word(1),
        word(2),
        word(3),
        word(4),
        word(5),
      ];
      if (groups > 0) {
        encoder ??= this.#device.createCommandEncoder();
        pass ??= encoder.beginComputePass();
        pass.setPipeline(this.#pipelines.at(a).compiled as GPUComputePipeline);
        pass.setBindGroup(0, this.#bindings.at(b), [from]);
        pass.dispatchWorkgroups(groups);
        continue;
      }
      const [source, target] = [this.#buffers.at(a), this.#buffers.at(b)];
      if (source.gpu) {
        endPass();
        encoder ??= this.#device.createCommandEncoder();
        encoder.copyBufferToBuffer(source.gpu, from, target.gpu as GPUBuffer, to, bytes);
        if (target.address !== 0) readbacks.set(target, to + bytes);
      } else {
        // A write goes ahead of what is not yet submitted, which may still read its target.
        flush();
        this.#write(target.gpu as GPUBuffer, to, source.address + from, bytes);
      }
    }
    flush();
    return readbacks;
  }

  #write(target: GPUBuffer, offset: number, address: number, bytes: number): void {
    // Dawn reuses its staging memory for writes this small, once they have been submitted.
    const most = 1 << 20;
    for (let done = 0; done < bytes; done += most) {
      if (done > 0) this.#device.queue.submit([]);
      const piece = new Uint8Array(this.#memory(), address + done, Math.min(most, bytes - done));
      this.#device.queue.writeBuffer(target, offset + done, piece);
    }
  }

  async #readBack(buffer: Buffer, bytes: number): Promise<void> {
    const gpu = buffer.gpu as GPUBuffer;
    await gpu.mapAsync(GPUMapMode.READ, 0, bytes);
    if (buffer.address === 0) return gpu.destroy();
    const mapped = new Uint8Array(gpu.getMappedRange(0, bytes));
    new Uint8Array(this.#memory(), buffer.address, bytes).set(mapped);
    gpu.unmap();
  }

  #layoutOf(arrays: number, written: number): GPUBindGroupLayout {
    const key = `${arrays} ${written}`;
    const known = this.#layouts.get(key);
    if (known) return known;
    const buffers: GPUBufferBindingLayout[] = [{ type: "uniform", hasDynamicOffset: true }];
    for (let at = 0; at < arrays; ++at) {
      buffers.push({ type: (written >> at) & 1 ? "storage" : "read-only-storage" });
    }
    const visibility = GPUShaderStage.COMPUTE;
    const entries = buffers.map((buffer, binding) => ({ binding, visibility, buffer }));
    const layout = this.#device.createBindGroupLayout({ entries });
    this.#layouts.set(key, layout);
    return layout;
  }

  #fail(message: string, status = Status.failed): void {
    if (this.status !== Status.ok) return;
    this.status = status;
    this.#explain(message);
  }
}
