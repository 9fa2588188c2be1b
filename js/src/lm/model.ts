import type { DeviceInfo } from "../engine.ts";
import { ShoalError } from "../error.ts";
import { type LoadOptions, loadModel, type ModelSource } from "../models.ts";
import { engine } from "./engine.ts";

export interface LanguageLoadOptions extends Omit<LoadOptions, "precision"> {
  /** "q8" and "q4" quantise its matrices as they are loaded. */
  precision?: LoadOptions["precision"] | "q8" | "q4";
}

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface GenerateOptions {
  /** The most to add; by default, 200. */
  maxTokens?: number;
  /** 0 always takes the likeliest token; by default, 0.8. */
  temperature?: number;
  topK?: number;
  topP?: number;
  minP?: number;
  repetitionPenalty?: number;
  seed?: number;
  /** The text ends before the first of these. */
  stop?: string[];
  /** Gets the new text as it comes, in whole characters. */
  onText?: (text: string) => void;
  signal?: AbortSignal;
}

export interface Generation {
  text: string;
  tokens: number[];
  /** The model's end token, a stop string, or `maxTokens`. */
  reason: "end" | "stop" | "length";
  /** From the third token on. */
  tokensPerSecond?: number;
}

interface Facts {
  isChat: boolean;
  context: number;
}

export class LanguageModel {
  /** Whether it was trained on chats. */
  readonly isChat: boolean;
  /** The most tokens that it sees at once. */
  readonly context: number;
  readonly device: DeviceInfo;
  readonly #id: number;

  private constructor(id: number, facts: Facts, device: DeviceInfo) {
    this.#id = id;
    this.isChat = facts.isChat;
    this.context = facts.context;
    this.device = device;
  }

  /** A name on the hub, or the files of a checkpoint, of a Hugging Face folder, or one .gguf. */
  static async load(model: ModelSource, options: LanguageLoadOptions = {}) {
    const names = Array.isArray(model) ? model.map((file) => file?.name) : Object.keys(model ?? {});
    const file = names.length === 1 && /\.gguf$/i.test(names[0]) ? names[0] : undefined;
    const { id, facts, device } = await loadModel<Facts>(engine, model, { ...options, file });
    return new LanguageModel(id, facts, device);
  }

  /** Continues `prompt`. */
  generate(prompt: string, options: GenerateOptions = {}): Promise<Generation> {
    return this.#generate({ prompt }, options);
  }

  /** Replies, in the model's own template. The oldest turns are left out if they do not fit. */
  async chat(messages: readonly Message[], options: GenerateOptions = {}): Promise<Generation> {
    if (!Array.isArray(messages) || !messages.every((item) => item instanceof Object)) {
      throw new ShoalError("invalid", "chat needs a list of {role, content}");
    }
    return this.#generate(
      { messages: messages.map(({ role, content }) => ({ role, content })) },
      options,
    );
  }

  release(): void {
    engine.releaseModel(this.#id);
  }

  #generate(input: object, { onText, signal, ...options }: GenerateOptions): Promise<Generation> {
    const request = { ...options, ...input, id: this.#id };
    return engine.call("generate", request, { device: this.device.kind, signal, onEvent: onText });
  }
}
