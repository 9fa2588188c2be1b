#include "codec/cpu/lattice.h"

#include <cmath>

namespace shoal::codec {

double lattice_step(DType dtype, Target target, const Tolerance& tolerance) {
  const bool single = dtype == DType::f32;
  const double largest = std::max(-tolerance.valid.least, tolerance.valid.greatest);
  if (tolerance.bound == 0 || largest == 0 || !std::isfinite(largest)) return 0;
  // What a multiple loses as a cell: half an ulp of f32, or a few roundings of f64.
  const double slack = std::ldexp(1.0, std::ilogb(largest) - (single ? 24 : 48));
  const double reach = 0.5 + 2 * zero_offset;
  const double most = std::min((tolerance.bound - slack) / reach, 0x1p1000);
  const double least = std::max(8 * slack, (single ? 0x1p-126 : 0x1p-1000) / zero_offset);
  if (most < least) return 0;

  // An absolute bound is the same for every chunk, so its coarsest step can use nearly all of it.
  const double anchor =
      target == Target::absolute ? std::min(tolerance.bound, 0x1p999) * (31.0 / 16) : 1;
  double power = std::ceil((std::log(most) - std::log(anchor)) / std::log(3.0));
  while (anchor * std::pow(3.0, power) > most) --power;
  const double step = anchor * std::pow(3.0, power);
  return step < least ? 0 : step;
}

std::optional<Grid> lattice_grid(DType dtype, const Survey& survey, const Tolerance& tolerance) {
  Grid grid{.unit = tolerance.lattice};
  if (survey.low > survey.high) return grid;
  const auto multiple = [&](double cell) { return std::nearbyint(cell * (1 / grid.unit)); };
  const auto cell_at = [&](double whole) -> double {
    const double cell = grid.lattice_cell(whole);
    return dtype == DType::f32 ? static_cast<float>(cell) : cell;
  };
  const double low = multiple(survey.low);
  const double high = multiple(survey.high);
  if (const double fill = multiple(tolerance.valid.fill); fill >= low && fill <= high) {
    grid.avoids_zero = tolerance.valid.fill == 0;
    if (cell_at(fill) == tolerance.valid.fill) return {};
  }

  if (std::max(-low, high) < 1 << predicted_bits) {
    grid.low = static_cast<std::int32_t>(low);
    grid.high = static_cast<std::int32_t>(high);
  } else {
    grid.span_from(static_cast<std::int64_t>(low), static_cast<std::uint64_t>(high - low));
  }
  add_extremes(grid, {std::min(survey.low, cell_at(low)), std::max(survey.high, cell_at(high))},
               tolerance);
  return grid;
}

}  // namespace shoal::codec
