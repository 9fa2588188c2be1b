#pragma once

// A brick's cells as integers on a grid. This is where the error bound is kept: the rest of the
// codec promises only that an integer comes back within half a step.

#include "codec/cells.h"
#include "codec/cpu/simd/simd.h"

namespace shoal::codec {

using simd::Survey;
using simd::Valid;

struct Tolerance {
  /// 0 is lossless, but for a lattice.
  double bound = 0;
  /// Its least and greatest value come back exactly.
  Valid valid = {};
  /// The array's next values inwards. Holding the other cells to these keeps them from the
  /// extremes.
  double second_least = -std::numeric_limits<double>::infinity();
  double second_greatest = std::numeric_limits<double>::infinity();
  /// Unless it is 0, the step to whose multiples cells may be rounded.
  double lattice = 0;

  [[nodiscard]] bool is_extreme(double cell) const {
    return cell == valid.least || cell == valid.greatest;
  }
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
  const bool has_extreme = tolerance.is_extreme(survey.low) || tolerance.is_extreme(survey.high);
  return !survey.has_specials && survey.high - survey.low < tolerance.bound &&
         (!has_extreme || survey.low == survey.high);
}

/// Widens the grid by a step for each extreme that its cells or its values, within `reach`, meet.
void add_extremes(Grid& grid, const Survey& reach, const Tolerance& tolerance);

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
