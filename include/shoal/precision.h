#pragma once

#include <cstdint>

namespace shoal {

/// How a model keeps its weights. Activations and sums are f32 either way.
enum class Precision : std::uint8_t {
  f32,
  /// The large weights of matmuls, convolutions and embeddings take half the memory. One that f16's
  /// range does not suit stays f32.
  f16,
};

}  // namespace shoal
