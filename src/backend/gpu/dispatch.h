#pragma once

#include <cstdint>
#include <vector>

namespace shoal::gpu {

class Pipeline;

/// A pipeline with its parameters and its number of workgroups, which may be any.
struct Dispatch {
  const Pipeline* pipeline;
  std::vector<std::uint32_t> words;
  std::int64_t groups;
  /// Roughly, in arithmetic operations.
  double cost;
};

}  // namespace shoal::gpu
