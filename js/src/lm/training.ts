import { ShoalError } from "../error.ts";
import { sendFolder } from "../models.ts";
import { folderOf, type SentFile } from "../protocol.ts";
import type { Device } from "../settings.ts";
import { engine } from "./engine.ts";

/** The options of `shoal train`, with the defaults of its preset "small". */
export interface Recipe {
  form?: "gpt2" | "modern";
  tokenizer?: "char" | "bpe";
  vocabulary?: number;
  layers?: number;
  heads?: number;
  width?: number;
  block?: number;
  batch?: number;
  steps?: number;
  dropout?: number;
  learningRate?: number;
  weightDecay?: number;
  validation?: number;
  evalEvery?: number;
  seed?: number;
}

/** The files of a run's folder, as `shoal train` writes them. */
export type Checkpoint = Record<string, Uint8Array<ArrayBuffer>>;

export interface TrainingOptions extends Recipe {
  device?: Device;
  /** Goes on from this run, with its recipe except for what is given again. */
  checkpoint?: Record<string, Uint8Array>;
}

export interface TrainingProgress {
  /** How many of the `steps` are done. */
  step: number;
  steps: number;
  loss?: number;
  /** If it was measured at this step. */
  validationLoss?: number;
  parameters: number;
  tokensPerSecond: number;
  secondsLeft: number;
}

export interface RunOptions {
  /** Called before the first step, and after each. */
  onProgress?: (progress: TrainingProgress) => void;
  /** Pauses it, and rejects. */
  signal?: AbortSignal;
}

/** Trains a GPT on a text. */
export class Training {
  readonly #id: number;
  readonly #recipe: Recipe;
  readonly #device: Device | undefined;
  /** Until the worker has them. */
  #files: Record<string, SentFile> | undefined;
  #pausing: AbortController | undefined;

  constructor(text: string, { device, checkpoint, ...recipe }: TrainingOptions = {}) {
    if (typeof text !== "string") throw new ShoalError("invalid", "the text must be a string");
    this.#id = engine.hold();
    this.#recipe = recipe;
    this.#device = device;
    this.#files = { [this.#text]: new TextEncoder().encode(text) };
    try {
      if (checkpoint) Object.assign(this.#files, sendFolder(checkpoint, this.#folder));
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Trains until the last step, or until `pause`. After a pause, it resumes. */
  async run({ onProgress, signal }: RunOptions = {}): Promise<TrainingProgress> {
    if (this.#pausing) throw new ShoalError("invalid", "it is running already");
    signal?.throwIfAborted();
    this.#pausing = new AbortController();
    const request = { id: this.#id, text: this.#text, folder: this.#folder, recipe: this.#recipe };
    const options = {
      device: this.#device,
      signal,
      stop: this.#pausing.signal,
      onEvent: onProgress,
    };
    try {
      return await engine.call("train", request, { ...options, files: this.#takeFiles() });
    } finally {
      this.#pausing = undefined;
    }
  }

  /** Makes `run` save and resolve after its current step. */
  pause(): void {
    this.#pausing?.abort();
  }

  /** For `LanguageModel.load`, a later `Training`, or the command. It waits for `run` to end. */
  async checkpoint(): Promise<Checkpoint> {
    const files = await engine.call<{ name: string; bytes: Uint8Array<ArrayBuffer> }[]>(
      "readFolder",
      { id: this.#id, folder: this.#folder },
      { files: this.#takeFiles() },
    );
    if (files.length === 0) throw new ShoalError("invalid", "it has no checkpoint before it runs");
    return Object.fromEntries(files.map(({ name, bytes }) => [name, bytes]));
  }

  release(): void {
    this.pause();
    engine.releaseModel(this.#id);
  }

  get #text(): string {
    return `${folderOf(this.#id)}/text.txt`;
  }

  get #folder(): string {
    return `${folderOf(this.#id)}/checkpoint`;
  }

  #takeFiles(): Record<string, SentFile> | undefined {
    const files = this.#files;
    this.#files = undefined;
    return files;
  }
}
