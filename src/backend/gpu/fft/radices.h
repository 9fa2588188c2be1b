#pragma once

// How a workgroup's transform is cut into stages, and among how many threads.

#include <optional>

#include "base/shape.h"

namespace shoal::gpu {

/// A thread holds a butterfly's inputs and its outputs, which for this fill its registers.
inline constexpr std::int64_t largest_radix = 61;

struct Staging {
  Shape radices;
  /// Threads for each transform.
  std::int64_t lanes = 1;
  /// Whether two workgroups would fit on a core, if each used half of its workgroup memory.
  bool pairs_up = false;
};

/// Falling. Each stage after the first costs a trip through workgroup memory, so the fewest win.
Shape choose_radices(std::int64_t length);

/// Ranks the lengths that a pass could have.
int cost_in_stages(std::int64_t length);

/// For an f32 transform that takes up most of a core with many registers. Few others overlap with
/// it, so its idle threads cost time. Nothing, if it would not stay in registers.
std::optional<Staging> stage_long_transform(std::int64_t length, std::int64_t most_threads,
                                            bool may_pair_up);

}  // namespace shoal::gpu
