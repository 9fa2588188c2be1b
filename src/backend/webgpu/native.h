#pragma once

// Everything that needs wgpu-native's extensions to webgpu.h.

#include <vector>

#include "backend/webgpu/handles.h"

namespace shoal::webgpu::native {

InstanceHandle create_instance();
std::vector<AdapterHandle> enumerate_adapters(WGPUInstance instance);

WGPUFeatureName f64_feature();

/// A module without injected bounds and loop checks. Every kernel keeps within its arrays.
ShaderModuleHandle create_trusted_module(WGPUDevice device,
                                         const WGPUShaderModuleDescriptor& descriptor);

/// Runs the callbacks of finished work. With `wait`, first waits for all that was submitted.
void poll(WGPUDevice device, bool wait);

double nanoseconds_per_tick(WGPUQueue queue);

}  // namespace shoal::webgpu::native
