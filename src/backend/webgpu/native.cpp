#include "backend/webgpu/native.h"

#include <wgpu.h>

namespace shoal::webgpu::native {

InstanceHandle create_instance() {
  WGPUInstanceExtras extras{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  // OpenGL is slow to probe, and its compute support is too weak to use.
  extras.backends = WGPUInstanceBackend_Primary;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  return InstanceHandle(wgpuCreateInstance(&descriptor));
}

std::vector<AdapterHandle> enumerate_adapters(WGPUInstance instance) {
  std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
  if (!adapters.empty()) wgpuInstanceEnumerateAdapters(instance, nullptr, adapters.data());
  return {adapters.begin(), adapters.end()};
}

WGPUFeatureName f64_feature() { return static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderF64); }

ShaderModuleHandle create_trusted_module(WGPUDevice device,
                                         const WGPUShaderModuleDescriptor& descriptor) {
  return ShaderModuleHandle(
      wgpuDeviceCreateShaderModuleTrusted(device, &descriptor, WGPUShaderRuntimeChecks_None));
}

void poll(WGPUDevice device, bool wait) {
  wgpuDevicePoll(device, static_cast<WGPUBool>(wait), nullptr);
}

double nanoseconds_per_tick(WGPUQueue queue) { return wgpuQueueGetTimestampPeriod(queue); }

}  // namespace shoal::webgpu::native
