#pragma once

// What the attention kernels share. A pass keeps its own rows, and goes through the other side's.

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// A pass's shader and parameters, as far as they do not depend on the kernel.
struct AttentionPass {
  /// With `by_key`, its own rows are the keys, and otherwise the queries.
  AttentionPass(const work::Attention& work, const Launch& launch, bool by_key);

  Shader shader;
  Parameters parameters;
  bool is_masked;
  /// Of all batches.
  std::int64_t heads;
  std::int64_t rows;
  std::int64_t key_features;
  std::int64_t value_features;
  double cost;
};

/// The passes of an attention or its gradient on matrix units.
std::vector<Dispatch> plan_on_matrix_units(Gpu& gpu, const work::Attention& work,
                                           const Launch& launch);

}  // namespace shoal::gpu
