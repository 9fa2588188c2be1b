// shoal/onnx: ONNX Runtime Web's interface.

export * from "./common.ts";
export type { FileSource, Progress } from "./models.ts";
export {
  env,
  InferenceSession,
  type RunOptions,
  type SessionOptions,
  type ValueMetadata,
} from "./onnx/session.ts";
export { Tensor, type TensorData, type TensorType } from "./onnx/tensor.ts";
