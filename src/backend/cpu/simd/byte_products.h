#pragma once

// The inner loops of products of two 8-bit operands.

#include <cstdint>

namespace shoal::cpu {

/// Rows of unsigned bytes times one panel of signed ones.
struct ByteTiles {
  /// Tap `t` of row `r` is `quads` times four bytes, from `rows[r] + taps[t]`.
  const std::uint8_t* const* rows;
  std::int64_t row_count;
  const std::int64_t* taps;
  std::int64_t tap_count;
  std::int64_t quads;
  /// [tap, quad, column, 4]
  const std::int8_t* panel;
  /// The panel that comes next, to be fetched meanwhile. It may be this one.
  const std::int8_t* next_panel;
  /// What each column's sums start from.
  const std::int32_t* start;
  void* sums;
  std::int64_t sums_stride;
  /// If not null, the sums are stored as f32 plus each column's bias. Otherwise they are i32.
  const float* bias;
};

/// A row of f32, as `scale * (code - zero)`. The scale is NaN unless all of the row is finite.
struct RoundedRow {
  float scale;
  std::int32_t zero;
  /// Of the rounded values.
  float sum;
};

/// For each column, the sum of its codes, and the scale and the offset that make them weights.
struct ColumnFigures {
  const std::int32_t* sums;
  const float* scales;
  const float* offsets;
};

struct ByteKernels {
  /// Weights up to this size cannot saturate 16 bits.
  static constexpr int narrow_limit = 64;

  std::int64_t rows;
  std::int64_t columns;
  void (*multiply)(const ByteTiles&);
  void (*multiply_narrow)(const ByteTiles&);
  /// `target[i] = source[i] ^ mask`.
  void (*copy_flipped)(const std::uint8_t* source, std::int64_t count, std::uint8_t mask,
                       std::uint8_t* target);
  std::int32_t (*sum)(const std::uint8_t* bytes, std::int64_t count);
  /// In place: i32 `sums` less `row_sum` times each column's zero point, with `bias` as above.
  void (*subtract_zeros)(void* sums, std::int64_t count, std::int32_t row_sum,
                         const std::int32_t* zeros, const float* bias);
  RoundedRow (*round_row)(const float* values, std::int64_t count, std::uint8_t* codes);
  /// In place: from the i32 sums of a rounded row's codes to its f32 products.
  void (*rescale)(void* sums, std::int64_t count, RoundedRow row, const ColumnFigures& columns);
};

const ByteKernels& byte_kernels();

}  // namespace shoal::cpu
