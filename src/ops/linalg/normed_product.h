#pragma once

// An RMS norm and the products that read it as one kernel, for the few rows of a language model's
// new tokens. On a GPU, starting a kernel takes about as long as such a product does.

#include <shoal/ops.h>

#include <optional>

#include "runtime/blocks.h"

namespace shoal {

struct RmsNorm {
  Array weight;
  double epsilon;
};

/// A constant of f32 or f16 [depth, column], or the u8 [column, byte] of `blocks`.
struct ProductWeights {
  Array values;
  std::optional<BlockFormat> blocks = {};
};

/// `rms_norm(rows)` times `weights`, and that times the SiLU of the same with any `gate`. It gives
/// nothing if the current device has no kernel for these. So it must run there, and has no
/// gradient.
std::optional<Array> normed_product(const Array& rows, const RmsNorm& norm,
                                    const ProductWeights& weights,
                                    const std::optional<ProductWeights>& gate = {});

}  // namespace shoal
