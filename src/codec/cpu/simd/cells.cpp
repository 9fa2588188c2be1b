// Between floating-point cells and integers. Except on a lattice, every product is by a power of
// two, and so is exact.

#include <cmath>

#include "backend/cpu/simd/targets.h"
#include "codec/cells.h"
#include "codec/cpu/simd/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/cpu/simd/cells.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::codec::simd::HWY_NAMESPACE {
namespace {

/// Compares ordinals rather than floats, whose minimum the compiler may not reorder.
template <class T>
Survey survey_of(const std::byte* cells, std::int64_t count, const Valid& valid) {
  using Ordinal = std::make_signed_t<BitsOf<T>>;
  constexpr Ordinal most = std::numeric_limits<Ordinal>::max();
  const auto* const values = reinterpret_cast<const T*>(cells);
  const auto fill = static_cast<T>(valid.fill);
  const T least = std::max(static_cast<T>(valid.least), std::numeric_limits<T>::lowest());
  const T greatest = std::min(static_cast<T>(valid.greatest), std::numeric_limits<T>::max());
  Ordinal low = most;
  Ordinal high = -most;
  Ordinal specials = 0;
  for (std::int64_t at = 0; at < count; ++at) {
    const auto bits = std::bit_cast<Ordinal>(values[at]);
    const Ordinal ordinal = bits < 0 ? -(bits & most) : bits;
    const Ordinal special = (Ordinal{values[at] >= least} & Ordinal{values[at] <= greatest} &
                             Ordinal{values[at] != fill}) -
                            1;
    const Ordinal kept = ordinal & ~special;
    low = std::min(low, kept | (most & special));
    high = std::max(high, kept | (-most & special));
    specials |= special;
  }
  if (low > high) return {.has_specials = true};
  const auto value = [](Ordinal ordinal) {
    return ordinal < 0 ? -std::bit_cast<T>(-ordinal) : std::bit_cast<T>(ordinal);
  };
  return {value(low), value(high), specials != 0};
}

Survey survey(DType dtype, const std::byte* cells, std::int64_t count, const Valid& valid) {
  return dtype == DType::f32 ? survey_of<float>(cells, count, valid)
                             : survey_of<double>(cells, count, valid);
}

template <class T>
void integers_of(const T* cells, std::int64_t count, const Grid& grid, std::int32_t* integers) {
  // One factor could overflow.
  const double first = grid.unit != 0 ? 1 / grid.unit : std::ldexp(1.0, -grid.exponent / 2);
  const double second = std::ldexp(1.0, -grid.exponent - -grid.exponent / 2);
  const auto base = static_cast<double>(grid.base);
  const double low = grid.low;
  const double high = grid.high;
  for (std::int64_t at = 0; at < count; ++at) {
    const double integer = std::nearbyint(cells[at] * first * second) - base;
    const double above = integer > low ? integer : low;
    integers[at] = static_cast<std::int32_t>(above < high ? above : high);
  }
  const auto place = [&](const std::optional<Extreme>& extreme, std::int32_t integer) {
    if (!extreme) return;
    const auto value = static_cast<T>(extreme->value);
    for (std::int64_t at = 0; at < count; ++at) {
      integers[at] = cells[at] == value ? integer : integers[at];
    }
  };
  place(grid.least, grid.low);
  place(grid.greatest, grid.high);
}

void to_integers(DType dtype, const std::byte* cells, std::int64_t count, const Grid& grid,
                 std::int32_t* integers) {
  if (dtype == DType::f32) {
    integers_of(reinterpret_cast<const float*>(cells), count, grid, integers);
  } else {
    integers_of(reinterpret_cast<const double*>(cells), count, grid, integers);
  }
}

template <class T>
void cells_from(const std::int32_t* integers, std::int64_t count, const Grid grid, T* cells) {
  const double unit = grid.unit != 0 ? grid.unit : std::ldexp(1.0, grid.exponent);
  const double zero = grid.avoids_zero ? zero_offset : 0;
  const auto base = static_cast<double>(grid.base);
  for (std::int64_t at = 0; at < count; ++at) {
    const std::int32_t integer = std::min(std::max(integers[at], grid.low), grid.high);
    const double whole = base + (integer + (integer == grid.avoided ? 1 : 0));
    cells[at] = static_cast<T>((whole == 0 ? zero : whole) * unit);
  }
}

void from_integers(DType dtype, const std::int32_t* integers, std::int64_t count, const Grid& grid,
                   std::byte* cells) {
  if (dtype == DType::f32) {
    cells_from(integers, count, grid, reinterpret_cast<float*>(cells));
  } else {
    cells_from(integers, count, grid, reinterpret_cast<double*>(cells));
  }
}

template <class T>
void restore(const std::int32_t* integers, std::int64_t count, const Grid& grid, T* cells) {
  const auto clamped = [=, low = grid.low, high = grid.high](std::int64_t at)
                           HWY_ATTR { return std::min(std::max(integers[at], low), high); };
  if (grid.least) {
    const auto value = static_cast<T>(grid.least->value);
    const auto limit = static_cast<T>(grid.least->limit);
    const std::int32_t last = grid.low + grid.step / 2;
    for (std::int64_t at = 0; at < count; ++at) {
      const T held = cells[at] < limit ? limit : cells[at];
      cells[at] = clamped(at) <= last ? value : held;
    }
  }
  if (grid.greatest) {
    const auto value = static_cast<T>(grid.greatest->value);
    const auto limit = static_cast<T>(grid.greatest->limit);
    const std::int32_t first = grid.high - grid.step / 2;
    for (std::int64_t at = 0; at < count; ++at) {
      const T held = cells[at] > limit ? limit : cells[at];
      cells[at] = clamped(at) >= first ? value : held;
    }
  }
}

void restore_extremes(DType dtype, const std::int32_t* integers, std::int64_t count,
                      const Grid& grid, std::byte* cells) {
  if (dtype == DType::f32) {
    restore(integers, count, grid, reinterpret_cast<float*>(cells));
  } else {
    restore(integers, count, grid, reinterpret_cast<double*>(cells));
  }
}

}  // namespace
}  // namespace shoal::codec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::codec::simd {

HWY_EXPORT(survey);
HWY_EXPORT(to_integers);
HWY_EXPORT(from_integers);
HWY_EXPORT(restore_extremes);

Survey survey(DType dtype, const std::byte* cells, std::int64_t count, const Valid& valid) {
  return HWY_DYNAMIC_DISPATCH(survey)(dtype, cells, count, valid);
}

void to_integers(DType dtype, const std::byte* cells, std::int64_t count, const Grid& grid,
                 std::int32_t* integers) {
  HWY_DYNAMIC_DISPATCH(to_integers)(dtype, cells, count, grid, integers);
}

void from_integers(DType dtype, const std::int32_t* integers, std::int64_t count, const Grid& grid,
                   std::byte* cells) {
  HWY_DYNAMIC_DISPATCH(from_integers)(dtype, integers, count, grid, cells);
}

void restore_extremes(DType dtype, const std::int32_t* integers, std::int64_t count,
                      const Grid& grid, std::byte* cells) {
  HWY_DYNAMIC_DISPATCH(restore_extremes)(dtype, integers, count, grid, cells);
}

}  // namespace shoal::codec::simd
#endif
