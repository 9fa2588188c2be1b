// shoal/speech: text to speech with Piper, Kokoro and Kitten.

export * from "./common.ts";
export type { FileSource, ModelSource, Progress } from "./models.ts";
export {
  type Chunk,
  type SpeakOptions,
  type SpeechLoadOptions,
  SpeechModel,
  type Voice,
  type Word,
} from "./speech/model.ts";
export { type PlayOptions, play } from "./speech/play.ts";
