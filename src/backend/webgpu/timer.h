#pragma once

#include <shoal/profile.h>

#include "backend/webgpu/commands.h"

namespace shoal::webgpu {

/// Times kernels by the GPU's clock, with a compute pass of their own for each.
class Timer {
 public:
  Timer(LogicalDevice& device, Commands& commands) : device_(device), commands_(commands) {}

  void run(KernelTime row, const std::function<void()>& kernel);
  /// Waits for the kernels that were timed, and adds their rows to the profile.
  void collect();

 private:
  struct Timed {
    KernelTime row;
    std::uint32_t first_query;
    std::uint32_t end_query;
  };

  LogicalDevice& device_;
  Commands& commands_;
  QuerySetHandle queries_;
  BufferHandle ticks_;
  std::uint32_t used_ = 0;
  std::vector<Timed> timed_;
};

}  // namespace shoal::webgpu
