// The page's side of a worker that runs one WebAssembly module.

import { platform } from "#platform";
import { ShoalError } from "./error.ts";
import type { WorkerHandle } from "./platform/platform.ts";
import type { Call, EspeakFiles, FromWorker, Start } from "./protocol.ts";
import { type Device, settings } from "./settings.ts";

/** Each URL must be written as `new URL("...", import.meta.url)`, which bundlers look for. */
export interface EngineFiles {
  single: [script: URL, wasm: URL];
  threaded: [script: URL, wasm: URL];
  espeak?: EspeakFiles;
}

export interface CallOptions<Event = never> extends Pick<Call, "files" | "hubModel"> {
  device?: Device;
  /** Rejects the call at once. The worker stops at its next chance. */
  signal?: AbortSignal;
  /** Asks the worker to stop, and waits for what it has by then. */
  stop?: AbortSignal;
  onEvent?: (event: Event) => void;
  transfer?: ArrayBuffer[];
}

export interface DeviceInfo {
  kind: "cpu" | "gpu";
  /** The adapter's, or the CPU's instruction set. */
  name: string;
  threads: number;
}

interface Pending {
  resolve(value: never): void;
  reject(reason: unknown): void;
  onEvent?(event: never): void;
}

const running = new Set<Engine>();
let lastNumber = 0;

export class Engine {
  readonly #files: EngineFiles;
  readonly #threads: () => number;
  readonly #pending = new Map<number, Pending>();
  /** The objects that the worker holds. */
  readonly #held = new Set<number>();
  #worker: WorkerHandle | undefined;

  constructor(files: EngineFiles, threads = () => settings.threads) {
    this.#files = files;
    this.#threads = threads;
  }

  /** A number for an object that a call is about to make. */
  hold(): number {
    this.#held.add(++lastNumber);
    return lastNumber;
  }

  holds(id: number): boolean {
    return this.#held.has(id);
  }

  release(...ids: number[]): void {
    const held = ids.filter((id) => this.#held.delete(id));
    if (held.length === 0 || !this.#worker) return;
    // It fails only if the worker ends first, which frees them too.
    this.call("release", { ids: held }, { device: "cpu" }).catch(() => {});
  }

  /** A module's memory never shrinks, so the worker ends with its last model. */
  releaseModel(id: number): void {
    const isLast = this.#held.size === 1 && this.holds(id);
    isLast ? this.end() : this.release(id);
  }

  async call<Result, Event = never>(
    name: string,
    request: Record<string, unknown>,
    options: CallOptions<Event> = {},
  ): Promise<Result> {
    const { signal, stop, onEvent, transfer, files, hubModel, device = settings.device } = options;
    signal?.throwIfAborted();
    if (typeof request.id === "number" && !this.holds(request.id)) {
      throw new ShoalError("invalid", "it has been released");
    }
    this.#worker ??= this.#start();
    const worker = this.#worker;
    const serial = ++lastNumber;
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const askToStop = (isAbandoned: boolean) => worker.post({ type: "stop", serial, isAbandoned });
    const abandon = (reason: unknown) => {
      askToStop(true);
      reject(reason);
    };
    const listening = new AbortController();
    signal?.addEventListener("abort", () => abandon(signal.reason), { signal: listening.signal });
    stop?.addEventListener("abort", () => askToStop(false), { signal: listening.signal });
    this.#pending.set(serial, { resolve, reject: abandon, onEvent });
    try {
      worker.setBusy(true);
      worker.post({ type: "call", serial, name, request, device, files, hubModel }, transfer);
      return await promise;
    } finally {
      listening.abort();
      this.#pending.delete(serial);
      if (this.#pending.size === 0) this.#worker?.setBusy(false);
    }
  }

  describeDevice(device?: Device): Promise<DeviceInfo> {
    return this.call("device", {}, { device });
  }

  end(reason = new ShoalError("invalid", "it was released while it was in use")): void {
    for (const call of this.#pending.values()) call.reject(reason);
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#held.clear();
    running.delete(this);
  }

  #start(): WorkerHandle {
    if (!("Suspending" in WebAssembly)) {
      throw new ShoalError(
        "unsupported",
        "Shoal needs WebAssembly's JavaScript Promise Integration (JSPI): use a current Chrome, " +
          "Edge or Firefox, or Node 26 or later",
      );
    }
    const threads = platform.hasThreads() ? this.#threads() : 1;
    const [script, wasm] = threads > 1 ? this.#files.threaded : this.#files.single;
    const start: Start = {
      type: "start",
      module: { script: script.href, wasm: wasm.href },
      espeak: this.#files.espeak,
      threads,
      cache: settings.cache,
      environment: {
        HF_ENDPOINT: settings.hubEndpoint ? platform.resolve(settings.hubEndpoint) : "",
        HF_TOKEN: settings.hubToken ?? "",
      },
    };
    // A worker that was ended may still have messages on their way.
    const receive = (message: FromWorker) => worker === this.#worker && this.#receive(message);
    const worker: WorkerHandle = platform.startWorker(receive, (cause) =>
      receive({ type: "crash", kind: "failed", message: `Shoal's worker failed: ${cause}` }),
    );
    worker.post(start);
    running.add(this);
    return worker;
  }

  #receive(message: FromWorker): void {
    if (message.type === "notice") {
      settings.onNotice(message.message);
    } else if (message.type === "crash") {
      this.end(new ShoalError(message.kind, message.message));
    } else {
      const call = this.#pending.get(message.serial);
      try {
        if (message.type === "error") throw new ShoalError(message.kind, message.message);
        if (message.type === "result") call?.resolve(message.value as never);
        else call?.onEvent?.(message.event as never);
      } catch (error) {
        call?.reject(error);
      }
    }
  }
}

/** Ends every worker, which frees all arrays and models, and any GPU that was lost. */
export function releaseAll(): void {
  for (const engine of running) engine.end();
}

/** Deletes the models that were downloaded, after `releaseAll`. */
export async function clearCache(): Promise<void> {
  releaseAll();
  await platform.clearCache();
}
