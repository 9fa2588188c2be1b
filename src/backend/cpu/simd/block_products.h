#pragma once

// The inner loops of products with weights that are quantised in blocks.

#include "runtime/block_panels.h"

namespace shoal::cpu {

/// A block of a row of f32, as signed codes times `scale`. That is NaN unless all are finite.
struct RoundedBlock {
  float scale;
  /// Of the rounded values.
  float sum;
  /// What takes the weights' `code_bias` back out of a dot product.
  std::int32_t correction;
};

/// Dense rows of whole blocks, times one of the panels of `BlockPanels`.
struct BlockTiles {
  BlockFormat format;
  std::int64_t blocks;
  /// i8 with `rounded` as [row, block], or else f32.
  const void* rows;
  const RoundedBlock* rounded;
  std::int64_t row_count;
  const std::byte* panel;
  /// Aligned, as are its rows.
  float* sums;
  std::int64_t sums_stride;
};

struct BlockKernels {
  std::int64_t rows;
  std::int64_t columns;
  /// Whether a panel's scales may be f16.
  bool reads_halves;
  void (*round_blocks)(const BlockFormat& format, const float* values, std::int64_t blocks,
                       std::int8_t* codes, RoundedBlock* rounded);
  void (*multiply_rounded)(const BlockTiles&);
  /// For a few rows of f32. It unpacks the weights in registers, again for each two rows.
  void (*multiply_floats)(const BlockTiles&);
  /// Some blocks of a panel, as aligned f32 of [depth, columns].
  void (*unpack)(const BlockFormat& format, const std::byte* panel, std::int64_t blocks,
                 float* weights);
};

const BlockKernels& block_kernels();

}  // namespace shoal::cpu
