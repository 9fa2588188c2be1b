#pragma once

// The inner loops, each built for several instruction sets and chosen at run time.

#include <cmath>

#include "codec/cpu/plane.h"

namespace shoal::codec::simd {

/// The context of a cell that is not coded.
inline constexpr std::uint8_t skipped = 255;

/// One band of one brick.
struct BandTask {
  const Recipe& recipe;
  /// The bands up to this one.
  std::span<const Plane> planes;
  int band;
  Limits limits;
};

/// Fills the band's residuals from its values, and gives each cell's number and context.
void model_band(const BandTask& task, std::uint32_t* numbers, std::uint8_t* contexts);

/// By context.
using TokenCounts = std::array<std::array<std::uint32_t, token_count>, context_count>;

/// The two halves of `model_band`, for fitting. Threads may do different rows at once. Counting
/// needs the residuals of all the bands.
void find_residuals(const BandTask& task, const Rows& rows);
void count_tokens(const BandTask& task, const Rows& rows, TokenCounts& counts);

/// Sets `target[x]` to `cells[sources[x]]`, in whole vectors. `sources` never fall, and unless
/// `thins`, they rise by one at most.
void resample(const std::int32_t* cells, const std::int32_t* sources, bool thins,
              std::int64_t width, std::int32_t* target);

/// Sets `sums[b × pitch + a]`, for each a from b on, to the sum in order of weight × row[a] ×
/// row[b]. Rows have `width` terms and slack after the last, and `pitch` is that rounded up to 8.
void sum_products(const double* rows, std::span<const double> weights, std::int64_t width,
                  std::int64_t pitch, double* sums);

/// Fills the band's values and residuals. Cells with a nonzero entry in `mask` become absent.
void decode_band(const BandTask& task, const std::uint8_t* mask, std::span<LaneReader> lanes);

/// One level of the CDF 9/7 wavelet along `axis`. Merging spoils `low` and `high`.
void split(const std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high);
void merge(std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high);

/// Sets the plane's values to (|cell| + rounding) / step, with the cell's sign, and its `empty`.
void quantise(const std::int32_t* cells, std::int32_t step, std::int32_t rounding, Plane& plane);
void dequantise(const Plane& plane, std::int32_t step, std::int32_t* cells);

/// Lists where `given`, once centred and clamped, is more than half a step from `wanted`, and
/// returns how many such places there are.
std::int64_t find_misses(const std::int32_t* wanted, const std::int32_t* given, std::int64_t count,
                         const Grid& grid, std::int32_t* places);

/// Roughly the bits that these coefficients would take at this step.
double rough_cost(const std::int32_t* cells, std::int64_t count, double step);

/// Which cells are data. The others are special, and come back bit for bit.
struct Valid {
  /// A value of the cells' type, or NaN for none.
  double fill = std::numeric_limits<double>::quiet_NaN();
  double least = -std::numeric_limits<double>::infinity();
  double greatest = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool has(double cell) const {
    return std::isfinite(cell) && cell != fill && cell >= least && cell <= greatest;
  }
};

/// The extremes of the valid cells.
struct Survey {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool has_specials = false;

  void add(const Survey& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    has_specials |= other.has_specials;
  }
};
Survey survey(DType dtype, const std::byte* cells, std::int64_t count, const Valid& valid);

/// Cells to the nearest integers of a grid without low bits, and back. Special cells give any.
void to_integers(DType dtype, const std::byte* cells, std::int64_t count, const Grid& grid,
                 std::int32_t* integers);
void from_integers(DType dtype, const std::int32_t* integers, std::int64_t count, const Grid& grid,
                   std::byte* cells);
/// Gives the grid's extremes back to their cells, and holds the others to their limits.
void restore_extremes(DType dtype, const std::int32_t* integers, std::int64_t count,
                      const Grid& grid, std::byte* cells);

}  // namespace shoal::codec::simd
