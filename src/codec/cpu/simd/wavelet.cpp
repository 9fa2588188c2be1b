// The fixed-point CDF 9/7 lifting steps, and the quantiser of their bands.

#include <utility>

#include "backend/cpu/simd/targets.h"
#include "codec/cpu/simd/simd.h"
#include "codec/cpu/wavelet.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/cpu/simd/wavelet.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::codec::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Rounds sum × factor / 2^15 without a 64-bit product, which WGSL lacks.
HWY_INLINE std::int32_t scaled(std::int32_t sum, std::int32_t factor) {
  return (sum >> 15) * factor + (((sum & 32767) * factor + 16384) >> 15);
}

template <int sign>
HWY_INLINE void lift_run(std::int32_t* HWY_RESTRICT target, const std::int32_t* before,
                         const std::int32_t* after, std::int64_t count, std::int32_t factor) {
  for (std::int64_t at = 0; at < count; ++at) {
    target[at] += sign * scaled(before[at] + after[at], factor);
  }
}

/// A node's cells as [outer, length, inner], with the middle axis cut into its even and odd cells.
struct Lines {
  Lines(const Extent& extent, int axis)
      : inner(strides_of(extent)[axis]),
        lows((extent[axis] + 1) / 2 * inner),
        highs(extent[axis] / 2 * inner),
        outer(lows == 0 ? 0 : cells_of(extent) / (lows + highs)) {}

  std::int64_t inner;
  std::int64_t lows;
  std::int64_t highs;
  std::int64_t outer;
};

/// Rows of an even length are lifted as one long run, and then the one cell of each that needed
/// a mirrored neighbour is put right.
template <int sign>
void lift_even_rows(const Lines& lines, bool to_high, std::int32_t factor, std::int32_t* low,
                    std::int32_t* high) {
  const std::int64_t count = lines.outer * lines.lows - 1;
  std::int32_t* const target = to_high ? high : low + 1;
  const std::int32_t* const source = to_high ? low : high;
  lift_run<sign>(target, source, source + 1, count, factor);
  for (std::int64_t at = lines.lows - 1; at < count; at += lines.lows) {
    const std::int32_t mirrored = 2 * source[to_high ? at : at + 1];
    target[at] += sign * (scaled(mirrored, factor) - scaled(source[at] + source[at + 1], factor));
  }
  const std::int64_t end = to_high ? count : 0;
  (to_high ? high : low)[end] += sign * scaled(2 * source[end], factor);
}

template <int sign>
void lift(const Lines& lines, int step, std::int32_t* low, std::int32_t* high) {
  const auto [inner, lows, highs, outer] = lines;
  if (highs == 0 || outer == 0) return;
  const std::int32_t factor = lifting_factors[step];
  const bool to_high = step % 2 == 0;
  if (inner == 1 && lows == highs) return lift_even_rows<sign>(lines, to_high, factor, low, high);
  for (std::int64_t line = 0; line < outer; ++line, low += lows, high += highs) {
    const std::int64_t last = highs - inner;
    if (to_high) {
      lift_run<sign>(high, low, low + inner, lows - inner, factor);
      if (lows == highs) lift_run<sign>(high + last, low + last, low + last, inner, factor);
    } else {
      lift_run<sign>(low, high, high, inner, factor);
      lift_run<sign>(low + inner, high, high + inner, last, factor);
      if (lows > highs) lift_run<sign>(low + highs, high + last, high + last, inner, factor);
    }
  }
}

/// Calls `move(cell of the whole, cell of a half)` for every cell.
template <class Whole, class Move>
HWY_INLINE void pair_up(const Lines& lines, Whole* HWY_RESTRICT whole,
                        std::int32_t* HWY_RESTRICT low, std::int32_t* HWY_RESTRICT high,
                        const Move& move) {
  auto [inner, lows, highs, outer] = lines;
  if (lows == highs) highs = lows *= std::exchange(outer, 1);
  for (; outer > 0; --outer, whole += lows + highs, low += lows, high += highs) {
    if (inner == 1) {
      for (std::int64_t at = 0; at < highs; ++at) {
        move(whole[2 * at], low[at]);
        move(whole[2 * at + 1], high[at]);
      }
    } else {
      for (std::int64_t start = 0; start < highs; start += inner) {
        for (std::int64_t at = start; at < start + inner; ++at) {
          move(whole[start + at], low[at]);
          move(whole[start + inner + at], high[at]);
        }
      }
    }
    for (std::int64_t at = highs; at < lows; ++at) move(whole[highs + at], low[at]);
  }
}

void split(const std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high) {
  const Lines lines(extent, axis);
  pair_up(lines, whole, low, high, [](std::int32_t from, std::int32_t& to) { to = from; });
  for (int step = 0; step < 4; ++step) lift<1>(lines, step, low, high);
}

void merge(std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high) {
  const Lines lines(extent, axis);
  for (int step = 3; step >= 0; --step) lift<-1>(lines, step, low, high);
  pair_up(lines, whole, low, high, [](std::int32_t& to, std::int32_t from) { to = from; });
}

void quantise(const std::int32_t* cells, std::int32_t step, std::int32_t rounding, Plane& plane) {
  // The half keeps the product clear of whole numbers, so it truncates as a division would.
  const double inverse = 1.0 / step;
  const double raise = rounding + 0.5;
  const std::int64_t width = plane.width();
  std::int32_t any = 0;
  for (std::int64_t row = 0; row < rows_of(plane.extent()); ++row, cells += width) {
    std::int32_t* HWY_RESTRICT const values = plane.values(row);
    for (std::int64_t x = 0; x < width; ++x) {
      const std::int32_t size = std::min<std::uint32_t>(std::abs(cells[x]), largest_coefficient);
      const auto steps = static_cast<std::int32_t>((size + raise) * inverse);
      values[x] = cells[x] < 0 ? -steps : steps;
      any |= steps;
    }
  }
  plane.empty = any == 0;
}

void dequantise(const Plane& plane, std::int32_t step, std::int32_t* cells) {
  if (plane.empty) {
    std::fill_n(cells, cells_of(plane.extent()), 0);
    return;
  }
  const std::int64_t width = plane.width();
  for (std::int64_t row = 0; row < rows_of(plane.extent()); ++row, cells += width) {
    const std::int32_t* HWY_RESTRICT const values = plane.values(row);
    for (std::int64_t x = 0; x < width; ++x) cells[x] = values[x] * step;
  }
}

std::int64_t find_misses(const std::int32_t* wanted, const std::int32_t* given, std::int64_t count,
                         const Grid& grid, std::int32_t* places) {
  const hn::ScalableTag<std::int32_t> d;
  const auto centre = hn::Set(d, grid.centre());
  const auto low = hn::Set(d, grid.low);
  const auto high = hn::Set(d, grid.high);
  const auto half = hn::Set(d, grid.step / 2);
  const auto end = hn::Set(d, static_cast<std::int32_t>(count));
  const auto lanes = hn::Iota(d, 0);
  std::int64_t found = 0;
  for (std::int32_t at = 0; at < count; at += static_cast<std::int32_t>(hn::Lanes(d))) {
    const auto decoded = hn::Min(hn::Max(hn::Add(hn::LoadU(d, given + at), centre), low), high);
    const auto error = hn::Abs(hn::Sub(hn::LoadU(d, wanted + at), decoded));
    const auto place = hn::Add(lanes, hn::Set(d, at));
    const auto is_missed = hn::And(hn::Gt(error, half), hn::Lt(place, end));
    hn::StoreU(hn::Compress(place, is_missed), d, places + found);
    found += static_cast<std::int64_t>(hn::CountTrue(d, is_missed));
  }
  return found;
}

/// Sums log2(1 + (2 cell / step)²) / 2, with a float's bits as its logarithm.
double rough_cost(const std::int32_t* cells, std::int64_t count, double step) {
  constexpr std::int64_t run = 4096;
  const auto scale = static_cast<float>(2 / step);
  double total = 0;
  for (std::int64_t start = 0; start < count; start += run) {
    const std::int64_t end = std::min(start + run, count);
    std::int32_t sum = 0;
    for (std::int64_t at = start; at < end; ++at) {
      const float size = static_cast<float>(cells[at]) * scale;
      sum += (std::bit_cast<std::int32_t>(1 + size * size) >> 13) - (127 << 10);
    }
    total += sum;
  }
  return total / 2048;
}

}  // namespace
}  // namespace shoal::codec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::codec::simd {

HWY_EXPORT(split);
HWY_EXPORT(merge);
HWY_EXPORT(quantise);
HWY_EXPORT(dequantise);
HWY_EXPORT(find_misses);
HWY_EXPORT(rough_cost);

void split(const std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high) {
  HWY_DYNAMIC_DISPATCH(split)(whole, extent, axis, low, high);
}

void merge(std::int32_t* whole, const Extent& extent, int axis, std::int32_t* low,
           std::int32_t* high) {
  HWY_DYNAMIC_DISPATCH(merge)(whole, extent, axis, low, high);
}

void quantise(const std::int32_t* cells, std::int32_t step, std::int32_t rounding, Plane& plane) {
  HWY_DYNAMIC_DISPATCH(quantise)(cells, step, rounding, plane);
}

void dequantise(const Plane& plane, std::int32_t step, std::int32_t* cells) {
  HWY_DYNAMIC_DISPATCH(dequantise)(plane, step, cells);
}

std::int64_t find_misses(const std::int32_t* wanted, const std::int32_t* given, std::int64_t count,
                         const Grid& grid, std::int32_t* places) {
  return HWY_DYNAMIC_DISPATCH(find_misses)(wanted, given, count, grid, places);
}

double rough_cost(const std::int32_t* cells, std::int64_t count, double step) {
  return HWY_DYNAMIC_DISPATCH(rough_cost)(cells, count, step);
}

}  // namespace shoal::codec::simd
#endif
