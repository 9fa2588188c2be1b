// The JavaScript half of src/backend/gpu/driver/web: finds the adapter, and opens it.

import { platform } from "#worker-platform";
import { messageOf } from "../error.ts";
import { Device } from "./device.ts";

interface Limits {
  bufferBytes: number;
  workgroupBytes: number;
  workgroupThreads: number;
  arrays: number;
  hasF16: boolean;
}

export class Driver {
  /** What went wrong last. */
  message = "";
  readonly #memory: () => ArrayBuffer;
  #adapter: GPUAdapter | null = null;

  constructor(memory: () => ArrayBuffer) {
    this.#memory = memory;
  }

  async describe(): Promise<(Limits & { name: string; isSoftware: boolean }) | undefined> {
    try {
      const gpu = await platform.gpu();
      this.#adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
      if (!this.#adapter) throw new Error("WebGPU offers no adapter");
    } catch (error) {
      this.message = messageOf(error);
      return undefined;
    }
    const { info, limits, features } = this.#adapter;
    return {
      name: info.description || `${info.vendor} ${info.architecture}`.trim() || "WebGPU",
      isSoftware: info.isFallbackAdapter,
      bufferBytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize),
      workgroupBytes: limits.maxComputeWorkgroupStorageSize,
      workgroupThreads: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
      arrays: limits.maxStorageBuffersPerShaderStage,
      hasF16: features.has("shader-f16"),
    };
  }

  async open(limits: Limits, dispatchBytes: number, submissionBytes: number) {
    const fail = (message: string) => {
      this.message = message;
    };
    try {
      const device = await this.#adapter?.requestDevice({
        requiredFeatures: limits.hasF16 ? ["shader-f16"] : [],
        requiredLimits: {
          maxBufferSize: limits.bufferBytes,
          maxStorageBufferBindingSize: limits.bufferBytes,
          maxComputeWorkgroupStorageSize: limits.workgroupBytes,
          maxComputeInvocationsPerWorkgroup: limits.workgroupThreads,
          maxComputeWorkgroupSizeX: limits.workgroupThreads,
          maxStorageBuffersPerShaderStage: limits.arrays,
        },
      });
      return device && new Device(device, this.#memory, fail, dispatchBytes, submissionBytes);
    } catch (error) {
      fail(messageOf(error));
      return undefined;
    }
  }
}
