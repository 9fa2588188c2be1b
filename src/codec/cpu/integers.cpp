#include "codec/cpu/integers.h"

#include <algorithm>
#include <cmath>

#include "codec/cpu/lattice.h"

namespace shoal::codec {
namespace {

/// A lossy grid has 256 to 512 units to the bound, where the cells' precision allows.
constexpr int bits_below_bound = 8;
/// Leaves room for the extremes' steps.
constexpr std::int32_t largest_lossy_integer = largest_integer - 4096;

/// Marks the cells that `is_special` picks, unless they have too many distinct values.
template <class T, class Predicate>
bool set_aside(std::span<T> cells, const Predicate& is_special, Integers& integers) {
  integers.specials.clear();
  integers.mask = Buffer<std::uint8_t>(std::ssize(cells));
  std::uint8_t* const mask = integers.mask.data();
  std::memset(mask, 0, cells.size());
  const auto bits_at = [&](std::size_t at) { return std::bit_cast<BitsOf<T>>(cells[at]); };
  for (std::size_t at = 0; at < cells.size();) {
    at = std::find_if(cells.begin() + at, cells.end(), is_special) - cells.begin();
    if (at == cells.size()) break;
    const std::uint64_t bits = bits_at(at);
    const auto index = std::ranges::find(integers.specials, bits) - integers.specials.begin();
    if (index == most_specials) return false;
    if (index == std::ssize(integers.specials)) integers.specials.push_back(bits);
    for (; at < cells.size() && bits_at(at) == bits; ++at) {
      mask[at] = static_cast<std::uint8_t>(index + 1);
    }
  }
  if (integers.specials.empty()) integers.mask = {};
  return true;
}

/// Cuts each unmasked cell's `whole_of` into its integer and its low bits.
template <class T, class Whole>
void split_low_bits(std::span<T> cells, const Whole& whole_of, Integers& integers) {
  const Grid& grid = integers.grid;
  integers.values = Buffer<std::int32_t>(std::ssize(cells));
  BitWriter low_bits;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    integers.values[at] = grid.low;
    if (integers.mask && integers.mask[at] != 0) continue;
    // An exact grid may span all 64 bits, and a lattice's least extreme lies below its base.
    const std::uint64_t whole = static_cast<std::uint64_t>(whole_of(cells[at])) - grid.base;
    integers.values[at] =
        static_cast<std::int32_t>(grid.unit != 0 ? static_cast<std::int64_t>(whole) >> grid.low_bits
                                                 : whole >> grid.low_bits);
    low_bits.bits(whole, grid.low_bits);
  }
  integers.low_bits = low_bits.take();
}

template <class T>
std::optional<Integers> lattice_integers(const Cells& cells, std::span<T> values,
                                         const Tolerance& tolerance) {
  const Survey survey = survey_of(cells, tolerance);
  const std::optional<Grid> grid = lattice_grid(cells.dtype, survey, tolerance);
  const auto is_special = [&](T cell) { return !tolerance.valid.has(cell); };
  Integers integers;
  if (!grid || (survey.has_specials && !set_aside(values, is_special, integers))) return {};
  integers.extent = cells.extent;
  integers.grid = *grid;
  integers.exact = true;
  if (grid->low_bits == 0) {
    integers.values = Buffer<std::int32_t>(cells.count());
    simd::to_integers(cells.dtype, cells.buffer.data(), cells.count(), *grid,
                      integers.values.data());
    return integers;
  }
  const auto whole_of = [&](T cell) {
    if (!tolerance.is_extreme(cell)) return std::int64_t{std::llrint(cell * (1 / grid->unit))};
    const std::int64_t integer = cell == tolerance.valid.least ? grid->low : grid->high;
    return grid->base + (integer << grid->low_bits);
  };
  split_low_bits(values, whole_of, integers);
  return integers;
}

template <class T>
std::optional<Integers> lossy_integers(const Cells& cells, std::span<T> values,
                                       const Tolerance& tolerance) {
  Survey survey = survey_of(cells, tolerance);
  std::optional<Grid> grid = lossy_grid(cells.dtype, survey, tolerance);
  double largest = std::numeric_limits<double>::max();
  const auto is_special = [&](T cell) {
    return !tolerance.valid.has(cell) || std::abs(cell) > largest;
  };
  if (!grid) {
    // A few huge values need not spoil the rest.
    largest = std::ldexp(tolerance.bound, 22);
    survey = {.has_specials = true};
    for (const T cell : values) {
      if (is_special(cell)) continue;
      survey.low = std::min<double>(survey.low, cell);
      survey.high = std::max<double>(survey.high, cell);
    }
    if (survey.low > survey.high) return {};
    grid = lossy_grid(cells.dtype, survey, tolerance);
  }
  Integers integers;
  if (!grid || (survey.has_specials && !set_aside(values, is_special, integers))) return {};
  integers.extent = cells.extent;
  integers.grid = *grid;
  integers.values = Buffer<std::int32_t>(cells.count());
  simd::to_integers(cells.dtype, cells.buffer.data(), cells.count(), *grid, integers.values.data());
  return integers;
}

/// A finite cell as ±significand × 2^exponent, and its place among the floats of its sign.
template <class T>
struct Parts {
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;

  explicit Parts(T cell)
      : negative(std::signbit(cell)), place(std::bit_cast<BitsOf<T>>(std::abs(cell))) {
    const std::uint64_t binade = std::max<std::uint64_t>(place >> fraction_bits, 1) - 1;
    significand = place - (binade << fraction_bits);
    exponent = static_cast<int>(binade) + std::numeric_limits<T>::min_exponent - 1 - fraction_bits;
  }

  [[nodiscard]] std::int64_t on(const Grid& grid) const {
    if (grid.ordinal) {
      const auto size = static_cast<std::int64_t>(place >> grid.exponent);
      return negative ? ~size : size;
    }
    if (significand == 0) return 0;
    const int shift = exponent - grid.exponent;
    const auto size =
        static_cast<std::int64_t>(shift < 0 ? significand >> -shift : significand << shift);
    return negative ? -size : size;
  }

  bool negative;
  std::uint64_t place;
  std::uint64_t significand;
  int exponent;
};

/// The grid that holds every unmasked cell exactly, in the fewest bits.
template <class T>
Grid exact_grid(std::span<T> cells, const Buffer<std::uint8_t>& mask) {
  T low = std::numeric_limits<T>::infinity();
  T high = -low;
  std::uint64_t places = std::uint64_t{1} << 62U;
  int finest = std::numeric_limits<double>::max_exponent - 1;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (mask && mask[at] != 0) continue;
    const Parts parts(cells[at]);
    low = std::min(low, cells[at]);
    high = std::max(high, cells[at]);
    places |= parts.place;
    if (parts.place == 0) continue;
    finest = std::min(finest, parts.exponent + std::countr_zero(parts.significand));
  }
  if (low > high) return {};

  const auto range_on = [&](const Grid& grid) {
    return static_cast<std::uint64_t>(Parts(high).on(grid) - Parts(low).on(grid));
  };
  Grid grid{.ordinal = true, .exponent = std::countr_zero(places)};
  const Grid scaled{.exponent = finest};
  // Even steps are easier to predict, which is worth a few bits of range.
  if (std::ldexp(double{std::max(-low, high)}, -finest) < 0x1p53 &&
      range_on(scaled) / 8 <= range_on(grid)) {
    grid = scaled;
  }
  // Without a base, a GPU can decode it.
  if (!grid.ordinal && std::max(-Parts(low).on(grid), Parts(high).on(grid)) < 1 << predicted_bits) {
    grid.low = static_cast<std::int32_t>(Parts(low).on(grid));
    grid.high = static_cast<std::int32_t>(Parts(high).on(grid));
    return grid;
  }
  grid.span_from(Parts(low).on(grid), range_on(grid));
  return grid;
}

template <class T>
std::optional<Integers> exact_integers(const Extent& extent, std::span<T> cells,
                                       const Tolerance& tolerance) {
  // Common zeros would widen the range and pay for low bits, and no scaled grid has -0.
  const bool many_zeros = std::ranges::count(cells, T{0}) > std::ssize(cells) / 64;
  const auto is_special = [&](T cell) {
    // Rounding spares the outermost values, whose low bits all cells would then pay for.
    const bool is_outer = cell <= tolerance.second_least || cell >= tolerance.second_greatest;
    return !tolerance.valid.has(cell) || (is_outer && tolerance.bound > 0) ||
           (cell == 0 && (many_zeros || std::signbit(cell)));
  };
  Integers integers;
  if (!set_aside(cells, is_special, integers)) return {};
  integers.extent = extent;
  integers.exact = true;
  integers.grid = exact_grid(cells, integers.mask);
  split_low_bits(cells, [&](T cell) { return Parts(cell).on(integers.grid); }, integers);
  return integers;
}

template <class T>
void from_wide_grid(const Grid& grid, const std::int32_t* integers, const std::uint8_t* mask,
                    BitReader low_bits, std::span<T> cells) {
  constexpr BitsOf<T> sign = BitsOf<T>{1} << (8 * sizeof(T) - 1);
  const double unit = std::ldexp(1.0, grid.exponent);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (mask != nullptr && mask[at] != 0) continue;
    std::int64_t whole = std::clamp(integers[at], grid.low, grid.high);
    whole += whole == grid.avoided ? 1 : 0;
    whole = grid.base + (whole << grid.low_bits) +
            static_cast<std::int64_t>(low_bits.bits(grid.low_bits));
    if (grid.ordinal) {
      const auto place = static_cast<BitsOf<T>>((whole < 0 ? ~whole : whole) << grid.exponent);
      cells[at] = std::bit_cast<T>(whole < 0 ? place | sign : place);
    } else if (grid.unit != 0) {
      cells[at] = static_cast<T>(grid.lattice_cell(static_cast<double>(whole)));
    } else {
      cells[at] = static_cast<T>(static_cast<double>(whole) * unit);
    }
  }
}

}  // namespace

Survey survey_of(const Cells& cells, const Tolerance& tolerance) {
  return simd::survey(cells.dtype, cells.buffer.data(), cells.count(), tolerance.valid);
}

void add_extremes(Grid& grid, const Survey& reach, const Tolerance& tolerance) {
  if (reach.low <= tolerance.valid.least) {
    grid.least = {tolerance.valid.least, tolerance.second_least};
    grid.low -= grid.step;
  }
  if (reach.high >= tolerance.valid.greatest) {
    grid.greatest = {tolerance.valid.greatest, tolerance.second_greatest};
    grid.high += grid.step;
  }
}

std::optional<Grid> lossy_grid(DType dtype, const Survey& survey, const Tolerance& tolerance) {
  if (tolerance.bound == 0) return {};
  if (survey.low > survey.high) return Grid{};
  const bool single = dtype == DType::f32;
  const double largest = std::max(-survey.low, survey.high);
  // Every integer of the grid must be a value of the type, and their range must fit.
  Grid grid{
      .exponent = std::max(
          {std::min(std::ilogb(tolerance.bound), single ? 127 : 1023) - bits_below_bound,
           std::ilogb(std::max(largest, 0x1p-1074)) - (single ? 23 : 51), single ? -149 : -1074})};
  const auto on_grid = [&](double cell) {
    return std::nearbyint(std::ldexp(cell, -grid.exponent));
  };
  while (on_grid(survey.high) - on_grid(survey.low) >= largest_lossy_integer) ++grid.exponent;
  const double limit =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (std::ldexp(on_grid(largest), grid.exponent) > limit) return {};

  const double base = on_grid(largest) < largest_lossy_integer ? 0 : on_grid(survey.low);
  grid.base = static_cast<std::int64_t>(base);
  grid.low = static_cast<std::int32_t>(on_grid(survey.low) - base);
  grid.high = static_cast<std::int32_t>(on_grid(survey.high) - base);

  // Rounding to the grid has used half a unit of the bound.
  double spare = std::floor(std::min(std::ldexp(tolerance.bound, -grid.exponent), 512.0) - 0.5);
  const double fill = on_grid(tolerance.valid.fill);
  if (std::ldexp(fill, grid.exponent) == tolerance.valid.fill && fill - base >= grid.low &&
      fill - base <= grid.high) {
    grid.avoided = static_cast<std::int32_t>(fill - base);
    --spare;
    if (fill + 1 > 0x1p24 && single) return {};
    if (std::ldexp(fill + 1, grid.exponent) > limit) return {};
  }
  if (spare < 0) return {};
  grid.step = 2 * static_cast<std::int32_t>(spare) + 1;
  // An avoided integer becomes the next.
  add_extremes(grid,
               {std::min(survey.low, std::ldexp(base + grid.low, grid.exponent)),
                std::ldexp(base + grid.high + 1, grid.exponent)},
               tolerance);
  return grid;
}

std::optional<Integers> to_integers(const Cells& cells, const Tolerance& tolerance) {
  return cells.visit([&]<class T>(std::span<T> values) {
    if (tolerance.lattice > 0) {
      if (auto integers = lattice_integers(cells, values, tolerance)) return integers;
    } else if (tolerance.bound > 0) {
      if (auto integers = lossy_integers(cells, values, tolerance)) return integers;
    }
    return exact_integers(cells.extent, rounded(cells, tolerance).as<T>(), tolerance);
  });
}

Cells rounded(const Cells& cells, const Tolerance& tolerance) {
  if (tolerance.bound == 0) return cells;
  const int exponent = std::ilogb(tolerance.bound) + 1;
  Cells result(cells.dtype, cells.extent);
  cells.visit([&]<class T>(std::span<T> values) {
    std::ranges::transform(values, result.as<T>().begin(), [&](T cell) {
      if (!tolerance.valid.has(cell) || tolerance.is_extreme(cell)) return cell;
      const auto coarse = static_cast<T>(
          std::ldexp(std::nearbyint(std::ldexp(double{cell}, -exponent)), exponent) + 0.0);
      const auto held = static_cast<T>(
          std::clamp<double>(coarse, tolerance.second_least, tolerance.second_greatest));
      return std::isfinite(coarse) && tolerance.valid.has(held) ? held : cell;
    });
  });
  return result;
}

void from_integers(const Header& header, const std::int32_t* integers, const std::uint8_t* mask,
                   std::span<const std::byte> low_bits, const Cells& cells) {
  const Grid& grid = header.grid;
  cells.visit([&]<class T>(std::span<T> values) {
    constexpr std::int64_t exact_in_double = std::int64_t{1} << 52;
    if (grid.ordinal || grid.low_bits > 0 || grid.base > exact_in_double ||
        grid.base < -exact_in_double) {
      from_wide_grid(grid, integers, mask, BitReader(low_bits), values);
    } else {
      simd::from_integers(cells.dtype, integers, cells.count(), grid, cells.buffer.data());
    }
    simd::restore_extremes(cells.dtype, integers, cells.count(), grid, cells.buffer.data());
    for (std::size_t at = 0; mask != nullptr && at < values.size(); ++at) {
      if (mask[at] == 0) continue;
      values[at] = std::bit_cast<T>(static_cast<BitsOf<T>>(header.specials[mask[at] - 1]));
    }
  });
}

}  // namespace shoal::codec
