import type { Chunk, Word } from "./model.ts";

export interface PlayOptions {
  /** By default, the context's speakers. */
  destination?: AudioNode;
  /** Called as each word begins to sound. The speech needs `timeWords`. */
  onWord?: (word: Word) => void;
  /** Silences it at once. */
  signal?: AbortSignal;
}

/** Plays sentences as they come, with no gap unless one is late. Resolves when the last has ended. */
export async function play(
  speech: ReadableStream<Chunk>,
  context: BaseAudioContext,
  { destination = context.destination, onWord, signal }: PlayOptions = {},
): Promise<void> {
  const sounding = new Map<AudioScheduledSourceNode, Promise<void>>();
  const track = (node: AudioScheduledSourceNode, then?: () => void) => {
    const ended = new Promise<void>((resolve) => {
      node.onended = () => {
        if (sounding.delete(node)) then?.();
        node.disconnect();
        resolve();
      };
    });
    sounding.set(node, ended);
    node.connect(destination);
  };
  /** When the speech's first sample would have sounded, had no sentence been late. */
  let origin = 0;
  let seconds = 0;

  const schedule = ({ samples, sampleRate, words }: Chunk) => {
    const leadSeconds = 0.02;
    origin = Math.max(origin, context.currentTime + leadSeconds - seconds);
    if (samples.length > 0) {
      const buffer = new AudioBuffer({ length: samples.length, sampleRate });
      buffer.copyToChannel(samples, 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      track(source);
      source.start(origin + seconds);
      seconds += buffer.duration;
    }
    // A silent node ends by the audio's own clock, which stops while the context is suspended.
    for (const word of onWord ? words : []) {
      const alarm = new ConstantSourceNode(context, { offset: 0 });
      track(alarm, () => onWord?.(word));
      alarm.start();
      alarm.stop(origin + word.start);
    }
  };

  const aborted = Promise.withResolvers<void>();
  const onAbort = () => aborted.resolve();
  signal?.addEventListener("abort", onAbort);
  try {
    await speech.pipeTo(new WritableStream({ write: schedule }), { signal });
    await Promise.race([Promise.all(sounding.values()), aborted.promise]);
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener("abort", onAbort);
    for (const node of sounding.keys()) node.stop();
    sounding.clear();
  }
}
