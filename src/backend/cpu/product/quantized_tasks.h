#pragma once

// Shares a quantised product among threads. A task sums a block of the output, a panel of columns
// at a time, and hands it to the launch's expression while it is still in the cache.

#include <functional>

#include "backend/cpu/product/range.h"
#include "backend/cpu/program.h"

namespace shoal::cpu {

struct QuantizedSizes {
  std::int64_t rows;
  std::int64_t columns;
  /// The bytes of one column of weights.
  std::int64_t column_bytes;
  std::int64_t tile_rows;
  std::int64_t tile_columns;
};

/// Writes rows of 4-byte sums, `stride` apart and with room for whole panels.
using SumBlock = std::function<void(Range rows, Range columns, void* sums, std::int64_t stride)>;

void run_quantized(const QuantizedSizes& sizes, const Program::Bound& expression,
                   const SumBlock& sum);

}  // namespace shoal::cpu
