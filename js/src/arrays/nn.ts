// Layers and training. Images are [batch, channels, spatial...].

import { type NDArray, record } from "./array.ts";
import type { Operand, Shape } from "./functions.ts";

export { type Loss, type Optimizer, Trainer, type TrainerOptions } from "./trainer.ts";

/** Each list has an entry for every spatial axis. */
export interface Window {
  stride?: Shape;
  dilation?: Shape;
  padding?: Shape;
}

/** Cross-correlation. `weight` is [out channels, in channels / groups, kernel...]. */
export const conv = (x: NDArray, weight: NDArray, options: Window & { groups?: number } = {}) =>
  record("conv", [x, weight, { ...options }, options.groups ?? 1]);

export const maxPool = (x: NDArray, kernel: Shape, window: Window = {}) =>
  record("maxPool", [x, kernel, { ...window }]);

export const averagePool = (x: NDArray, kernel: Shape, window: Window = {}) =>
  record("averagePool", [x, kernel, { ...window }]);

/** Normalises the last axis. */
export const layerNorm = (x: NDArray, weight: Operand, bias: Operand, epsilon = 1e-5) =>
  record("layerNorm", [x, weight, bias, epsilon]);

export const dropout = (x: NDArray, rate: number) => record("dropout", [x, rate], true);

/** Of arrays [batch, head, position, feature]. */
export const attention = (query: NDArray, key: NDArray, value: NDArray, { causal = false } = {}) =>
  record("attention", [query, key, value, causal]);

/** The mean loss of `logits`, [..., class], against integer `targets`, [...]. */
export const crossEntropy = (logits: NDArray, targets: NDArray) =>
  record("crossEntropy", [logits, targets]);
