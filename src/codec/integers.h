#pragma once

// A brick's cells as integers on a grid. This is where the error bound is kept: the rest of the
// codec promises only that an integer comes back within half a step.

#include "codec/cells.h"
#include "codec/simd.h"

namespace shoal::codec {

using simd::Survey;

struct Tolerance {
  /// 0 is lossless.
  double bound = 0;
  /// A value of the cells' type, or NaN for none.
  double fill = std::numeric_limits<double>::quiet_NaN();
};

struct Integers {
  Extent extent{};
  Grid grid;
  /// Whether the bound is too fine for a lossy grid, so that the step is 1.
  bool exact = false;
  Buffer<std::int32_t> values;
  std::vector<std::uint64_t> specials;
  /// If there are any: for each cell, 0 or one more than the index of its special value.
  Buffer<std::uint8_t> mask;
  Bytes low_bits;
};

Survey survey_of(const Cells& cells, const Tolerance& tolerance);

/// Whether the lowest cell can stand for all.
inline bool is_flat(const Survey& survey, const Tolerance& tolerance) {
  return !survey.has_specials && survey.high - survey.low < tolerance.bound;
}

/// Nothing, if the bound is too fine for integers of this size, or for the cells' own precision.
std::optional<Grid> lossy_grid(DType dtype, const Survey& survey, const Tolerance& tolerance);

/// Nothing, if there are too many distinct special values.
std::optional<Integers> to_integers(const Cells& cells, const Tolerance& tolerance);

/// The cells, rounded to as few bits as the bound allows.
Cells rounded(const Cells& cells, const Tolerance& tolerance);

/// Clamps `integers` to the grid. `mask` is null if there are no special values.
void from_integers(const Header& header, const std::int32_t* integers, const std::uint8_t* mask,
                   std::span<const std::byte> low_bits, const Cells& cells);

}  // namespace shoal::codec
