import { type DeviceInfo, Engine } from "../engine.ts";
import { type Folder, type LoadOptions, loadModel, type ModelSource } from "../models.ts";

/** The build lists them, by names such as "en_dict". */
declare const ESPEAK_DICTIONARIES: string[];

const engine = new Engine({
  single: [
    new URL("../wasm/speech.js", import.meta.url),
    new URL("../wasm/speech.wasm", import.meta.url),
  ],
  threaded: [
    new URL("../wasm/speech-threads.js", import.meta.url),
    new URL("../wasm/speech-threads.wasm", import.meta.url),
  ],
  espeak: {
    script: new URL("../espeak/espeak.js", import.meta.url).href,
    wasm: new URL("../espeak/espeak.wasm", import.meta.url).href,
    dictionaries: Object.fromEntries(
      ESPEAK_DICTIONARIES.map((name) => [
        name,
        new URL(`../espeak/${name}.bin`, import.meta.url).href,
      ]),
    ),
  },
});

export interface Voice {
  name: string;
  /** Another name for it, or "". */
  alias: string;
  language: string;
}

export interface SpeechLoadOptions extends LoadOptions {
  /** Kokoro's voices, such as "af_heart.bin", in place of those of its own folder. */
  voices?: Folder;
}

export interface SpeakOptions {
  /** A name, or a mix such as "af_bella:2,af_sky". */
  voice?: string;
  /** One of espeak-ng's, in place of the voice's own. */
  language?: string;
  /** From 0.25 to 4. */
  speed?: number;
  seed?: number;
  /** How to say a word: a respelling such as "engine ex", or IPA between slashes. */
  lexicon?: Record<string, string>;
  timeWords?: boolean;
  signal?: AbortSignal;
}

export interface Word {
  text: string;
  /** Its place in the text, for `slice`. */
  from: number;
  to: number;
  /** In seconds from the start of the speech. */
  start: number;
  end: number;
}

/** A sentence and the pause after it, or all of the speech. */
export interface Chunk {
  /** Mono, where full scale is 1. */
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
  /** Empty without `timeWords`. */
  words: Word[];
}

interface Facts {
  sampleRate: number;
  voices: Voice[];
}

interface SentChunk {
  bytes: Uint8Array<ArrayBuffer>;
  words: Word[];
}

/** The engine counts code points, and a string UTF-16 units. Places must come in order. */
function unitCounter(text: string): (codePoints: number) => number {
  let [points, units] = [0, 0];
  return (wanted) => {
    if (wanted < points) [points, units] = [0, 0];
    for (; points < wanted; ++points) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
    return units;
  };
}

/** Piper, Kokoro or Kitten. */
export class SpeechModel {
  readonly sampleRate: number;
  /** The default comes first. */
  readonly voices: readonly Voice[];
  readonly device: DeviceInfo;
  readonly #id: number;

  private constructor(id: number, facts: Facts, device: DeviceInfo) {
    this.#id = id;
    this.sampleRate = facts.sampleRate;
    this.voices = facts.voices;
    this.device = device;
  }

  static async load(model: ModelSource = "en_US-ljspeech-medium", options: SpeechLoadOptions = {}) {
    const { id, facts, device } = await loadModel<Facts>(engine, model, options);
    return new SpeechModel(id, facts, device);
  }

  /** Each sentence as it is made. Cancelling the stream, or leaving its loop, stops the work. */
  stream(
    text: string,
    { signal, lexicon = {}, ...options }: SpeakOptions = {},
  ): ReadableStream<Chunk> {
    const cancelled = new AbortController();
    const unitsAt = unitCounter(text);
    const request = { ...options, id: this.#id, text, lexicon: Object.entries(lexicon) };
    return new ReadableStream<Chunk>({
      start: (stream) => {
        const onEvent = ({ bytes, words }: SentChunk) =>
          stream.enqueue({
            samples: new Float32Array(bytes.buffer),
            sampleRate: this.sampleRate,
            words: words.map((word) => ({
              ...word,
              from: unitsAt(word.from),
              to: unitsAt(word.to),
            })),
          });
        const either = AbortSignal.any([cancelled.signal, ...(signal ? [signal] : [])]);
        engine
          .call("speak", request, { device: this.device.kind, signal: either, onEvent })
          .then(() => stream.close())
          .catch((error) => stream.error(error));
      },
      cancel: () => cancelled.abort(),
    });
  }

  /** All of the speech at once. */
  async say(text: string, options: SpeakOptions = {}): Promise<Chunk> {
    const chunks = await Array.fromAsync(this.stream(text, options));
    const samples = new Float32Array(chunks.reduce((sum, chunk) => sum + chunk.samples.length, 0));
    let filled = 0;
    for (const chunk of chunks) {
      samples.set(chunk.samples, filled);
      filled += chunk.samples.length;
    }
    return { samples, sampleRate: this.sampleRate, words: chunks.flatMap(({ words }) => words) };
  }

  release(): void {
    engine.releaseModel(this.#id);
  }
}
