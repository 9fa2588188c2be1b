#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/backend.h"

namespace shoal::gpu {

/// The kernels of recent launches. A model's layers repeat each other's launches, so most of a plan
/// for new lengths is found here, without choosing a tile or naming a pipeline.
class KernelCache {
 public:
  Kernel find_or_prepare(const Launch& launch, const std::function<Kernel()>& prepare);

 private:
  struct Hash {
    std::size_t operator()(const Launch& launch) const;
  };
  using Kernels = std::unordered_map<Launch, std::shared_ptr<const Kernel>, Hash>;

  /// When `recent_` is full it becomes `earlier_`, so only what is no longer used is dropped.
  Kernels recent_;
  Kernels earlier_;
};

}  // namespace shoal::gpu
