#pragma once

#include <cstdint>

namespace shoal {

/// How a model keeps its weights and activations. Sums, norms and softmax are f32 either way.
enum class Precision : std::uint8_t {
  f32,
  /// Large weights take half the memory, except one that f16's range does not suit. On a GPU that
  /// has f16, so do the activations between layers, and products run on any matrix units. If an
  /// activation overflows, the model runs again in f32, and keeps to that.
  f16,
  /// The faster on the device: f16 on a GPU with matrix units, and otherwise f32.
  automatic,
  /// Only for language models, whose matrices are then quantised to 8 or 4 bits as they are loaded.
  q8,
  q4,
};

}  // namespace shoal
