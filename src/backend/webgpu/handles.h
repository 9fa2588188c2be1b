#pragma once

#include <webgpu.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "backend/webgpu/drivers.h"

namespace shoal::webgpu {

template <auto release>
struct Release {
  template <class Object>
  void operator()(Object* object) const {
    if (drivers_are_usable()) release(object);
  }
};

#define SHOAL_HANDLE(Name) \
  using Name##Handle =     \
      std::unique_ptr<std::remove_pointer_t<WGPU##Name>, Release<wgpu##Name##Release>>
SHOAL_HANDLE(Adapter);
SHOAL_HANDLE(BindGroup);
SHOAL_HANDLE(BindGroupLayout);
SHOAL_HANDLE(Buffer);
SHOAL_HANDLE(CommandBuffer);
SHOAL_HANDLE(CommandEncoder);
SHOAL_HANDLE(ComputePassEncoder);
SHOAL_HANDLE(ComputePipeline);
SHOAL_HANDLE(Device);
SHOAL_HANDLE(Instance);
SHOAL_HANDLE(PipelineLayout);
SHOAL_HANDLE(QuerySet);
SHOAL_HANDLE(Queue);
SHOAL_HANDLE(ShaderModule);
#undef SHOAL_HANDLE

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view from_wgpu(WGPUStringView text) {
  if (text.data == nullptr) return {};
  return text.length == WGPU_STRLEN ? std::string_view(text.data)
                                    : std::string_view(text.data, text.length);
}

}  // namespace shoal::webgpu
