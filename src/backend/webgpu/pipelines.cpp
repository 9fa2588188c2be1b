#include "backend/webgpu/pipelines.h"

#include "backend/webgpu/dump.h"
#include "backend/webgpu/native.h"
#include "core/parallel.h"
#include "core/statistics.h"

namespace shoal::webgpu {
namespace {

BindGroupLayoutHandle create_layout(WGPUDevice device, const std::vector<Binding>& bindings) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingType type) {
    WGPUBindGroupLayoutEntry entry{};
    entry.binding = static_cast<std::uint32_t>(entries.size());
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type = type;
    entries.push_back(entry);
  };
  add(WGPUBufferBindingType_Uniform);
  for (const Binding& binding : bindings) {
    add(binding.is_written() ? WGPUBufferBindingType_Storage
                             : WGPUBufferBindingType_ReadOnlyStorage);
  }
  const WGPUBindGroupLayoutDescriptor descriptor{nullptr, {}, entries.size(), entries.data()};
  return BindGroupLayoutHandle(wgpuDeviceCreateBindGroupLayout(device, &descriptor));
}

}  // namespace

const Pipeline& Pipelines::request(const Shader& shader, const Parameters& parameters) {
  const auto [entry, added] = known_.try_emplace(shader.key(parameters));
  if (added) requested_.push_back({&entry->second, shader, parameters});
  return entry->second;
}

void Pipelines::compile_requested() {
  if (requested_.empty()) return;
  parallel_for(std::ssize(requested_), [&](std::int64_t index) { compile(requested_[index]); });
  statistics().compiles += std::ssize(requested_);
  requested_.clear();
  device_.check();
}

void Pipelines::compile(const Request& request) {
  const std::string text = request.shader.source(request.parameters);
  dump_if_asked(request.shader.kernel, text);
  WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, to_wgpu(text)};
  const ShaderModuleHandle module =
      native::create_trusted_module(device_.get(), {&source.chain, to_wgpu(request.shader.kernel)});

  Pipeline& pipeline = *request.pipeline;
  pipeline.layout = create_layout(device_.get(), request.shader.bindings);
  WGPUBindGroupLayout group_layout = pipeline.layout.get();
  const WGPUPipelineLayoutDescriptor layout_descriptor{nullptr, {}, 1, &group_layout, 0};
  const PipelineLayoutHandle layout(
      wgpuDeviceCreatePipelineLayout(device_.get(), &layout_descriptor));

  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.layout = layout.get();
  descriptor.compute.module = module.get();
  descriptor.compute.entryPoint = to_wgpu("main");
  pipeline.handle.reset(wgpuDeviceCreateComputePipeline(device_.get(), &descriptor));
}

}  // namespace shoal::webgpu
