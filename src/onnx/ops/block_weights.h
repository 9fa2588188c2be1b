#pragma once

// Brings ONNX's quantised matrices into the engine's blocks, so that they stay small in memory.

#include <optional>

#include "ops/linalg/quantized.h"

namespace shoal::onnx {

/// Constants, of which a weight is `(code - zero) * scale`.
struct QuantizedMatrix {
  /// u8 or i8, as [column, depth]. If packed, a byte has its first code in its lowest bits.
  Array codes;
  int bits;
  bool packed;
  std::int64_t depth;
  /// Codes along the depth that share a scale.
  std::int64_t block;
  /// Each has one element, or is [column, block].
  Array scale;
  std::optional<Array> zero;
};

/// Nothing if blocks cannot hold it, or if it is too small to gain from them.
std::optional<BlockMatrix> in_blocks(const QuantizedMatrix& matrix);

/// The same for [depth, column], with a scale for the whole or for each column. `zero` may be null.
std::optional<BlockMatrix> in_blocks(const Array& codes, const Array& scale, const Array* zero);

}  // namespace shoal::onnx
