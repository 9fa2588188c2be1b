// shoal: arrays, the FFT, gradients and optimisers.

import { engine } from "./arrays/engine.ts";
import type { DeviceInfo } from "./engine.ts";

export { evaluate, type NDArray } from "./arrays/array.ts";
export * as fft from "./arrays/fft.ts";
export * from "./arrays/functions.ts";
export { grad, stopGradient, valueAndGrad, type Weights } from "./arrays/gradients.ts";
export * as linalg from "./arrays/linalg.ts";
export * as nn from "./arrays/nn.ts";
export * as random from "./arrays/random.ts";
export * from "./common.ts";
export type { DType, TypedArray, Values } from "./packed.ts";

/** Where arrays are computed. */
export function currentDevice(): Promise<DeviceInfo> {
  return engine.describeDevice();
}
