// shoal/lm: language models, to chat with and to train.

export * from "./common.ts";
export {
  type GenerateOptions,
  type Generation,
  type LanguageLoadOptions,
  LanguageModel,
  type Message,
} from "./lm/model.ts";
export {
  type Checkpoint,
  type Recipe,
  type RunOptions,
  Training,
  type TrainingOptions,
  type TrainingProgress,
} from "./lm/training.ts";
export type { FileSource, ModelSource, Progress } from "./models.ts";
