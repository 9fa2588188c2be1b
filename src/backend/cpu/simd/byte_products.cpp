#include "backend/cpu/simd/byte_products.h"
#include "backend/cpu/simd/limit.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/byte_products.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/bytes-inl.h"
#include "backend/cpu/simd/math-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> biased_floats(D d, hn::Vec<D> sums, const float* bias) {
  const hn::RebindToFloat<D> df;
  return hn::BitCast(d, hn::Add(hn::ConvertTo(df, sums), hn::LoadU(df, bias)));
}

/// For each quad, it fetches the cache line at `ahead` and moves that on by `ahead_step`.
template <class Dot, int rows>
HWY_NOINLINE void byte_tile(const ByteTiles& given, std::int64_t first, const std::int8_t* ahead,
                            std::int64_t ahead_step) {
  const WordTag d;
  Words sums[rows][tile_vectors];
  const std::uint8_t* a[rows];
  SHOAL_EACH(r, rows) {
    a[r] = given.rows[first + r];
    SHOAL_EACH(v, tile_vectors) sums[r][v] = hn::LoadU(d, given.start + v * word_lanes);
  }
  const std::int8_t* b = given.panel;
  // One loop for all the taps: with two, GCC 12 moves the sums between registers.
  const std::int64_t* tap = given.taps;
  const std::int64_t* const last_tap = tap + given.tap_count - 1;
  std::int64_t at = *tap;
  std::int64_t end = at + 4 * given.quads;
  while (true) {
    typename Dot::Operand weights[tile_vectors];
    SHOAL_EACH(v, tile_vectors) weights[v] = Dot::of_signed(load_words(b + 4 * v * word_lanes));
    SHOAL_EACH(r, rows) {
      const auto quad = Dot::of_unsigned(repeat_word(a[r] + at));
      SHOAL_EACH(v, tile_vectors) sums[r][v] = Dot::add(sums[r][v], quad, weights[v]);
    }
    __builtin_prefetch(ahead, 0, 2);
    ahead += ahead_step;
    b += 4 * tile_columns;
    at += 4;
    if (HWY_LIKELY(at != end)) continue;
    if (tap == last_tap) break;
    at = *++tap;
    end = at + 4 * given.quads;
  }

  const std::int64_t stride = given.sums_stride;
  auto* const target = static_cast<std::int32_t*>(given.sums) + first * stride;
  if (given.bias != nullptr) {
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) {
      sums[r][v] = biased_floats(d, sums[r][v], given.bias + v * word_lanes);
    }
  }
  SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) {
    hn::StoreU(sums[r][v], d, target + r * stride + v * word_lanes);
  }
}

/// The first few tiles each fetch a part of the next panel.
template <class Dot>
void multiply(const ByteTiles& given) {
  constexpr std::int64_t step = HWY_MIN(4 * tile_columns, 64);
  constexpr std::int64_t parts = 4 * tile_columns / step;
  const std::int64_t part_bytes = given.tap_count * given.quads * step;
  std::int64_t part = given.next_panel == given.panel ? parts : 0;
  for_tiles(given.row_count, [&](auto rows, std::int64_t first) HWY_ATTR {
    const bool fetches = part < parts;
    byte_tile<Dot, rows()>(given, first,
                           fetches ? given.next_panel + part++ * part_bytes : given.panel,
                           fetches ? step : 0);
  });
}

void copy_flipped(const std::uint8_t* source, std::int64_t count, std::uint8_t mask,
                  std::uint8_t* target) {
  for_vectors<std::uint8_t>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(hn::Xor(hn::LoadU(d, source + at), hn::Set(d, mask)), d, target + at);
  });
}

std::int32_t sum_bytes(const std::uint8_t* bytes, std::int64_t count) {
  const WordTag d;
  Words sums = hn::Zero(d);
  std::int64_t at = 0;
  for (; at + 4 * word_lanes <= count; at += 4 * word_lanes) {
    sums = NarrowDot::add(sums, NarrowDot::of_unsigned(load_words(bytes + at)),
                          NarrowDot::of_signed(hn::Set(d, 0x01010101)));
  }
  std::int32_t total = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; at < count; ++at) total += bytes[at];
  return total;
}

void subtract_zeros(void* sums, std::int64_t count, std::int32_t row_sum, const std::int32_t* zeros,
                    const float* bias) {
  auto* const words = static_cast<std::int32_t*>(sums);
  for_vectors<std::int32_t>(count, [=](auto d, std::size_t at) HWY_ATTR {
    auto exact =
        hn::Sub(hn::LoadU(d, words + at), hn::Mul(hn::Set(d, row_sum), hn::LoadU(d, zeros + at)));
    if (bias != nullptr) exact = biased_floats(d, exact, bias + at);
    hn::StoreU(exact, d, words + at);
  });
}

RoundedRow round_row(const float* values, std::int64_t count, std::uint8_t* codes) {
  const hn::ScalableTag<float> d;
  auto lows = hn::Zero(d);
  auto highs = hn::Zero(d);
  auto poisons = hn::Zero(d);  // 0, or NaN
  std::int64_t at = 0;
  for (; at + word_lanes <= count; at += word_lanes) {
    const auto x = hn::LoadU(d, values + at);
    __builtin_prefetch(values + at + 1024);
    lows = hn::Min(lows, x);
    highs = hn::Max(highs, x);
    poisons = hn::MulAdd(x, hn::Zero(d), poisons);
  }
  float low = hn::GetLane(hn::MinOfLanes(d, lows));
  float high = hn::GetLane(hn::MaxOfLanes(d, highs));
  float poison = hn::GetLane(hn::SumOfLanes(d, poisons));
  for (; at < count; ++at) {
    low = HWY_MIN(low, values[at]);
    high = HWY_MAX(high, values[at]);
    poison += values[at] * 0;
  }
  if (std::isnan(poison)) low = high = 0;

  const float scale = HWY_MAX(high / 255 - low / 255, std::numeric_limits<float>::min());
  const auto zero = static_cast<std::int32_t>(std::lrint(-low / scale));
  for_vectors<float>(count, [=, factor = 1 / scale](auto tag, std::size_t index) HWY_ATTR {
    const auto x = hn::Mul(hn::LoadU(tag, values + index), hn::Set(tag, factor));
    store_bytes(tag, nearest_code<std::uint8_t>(tag, x, zero), codes + index);
  });
  return {scale + poison, zero, scale * static_cast<float>(sum_bytes(codes, count) - count * zero)};
}

void rescale(void* sums, std::int64_t count, RoundedRow row, const ColumnFigures& given) {
  auto* const words = static_cast<std::int32_t*>(sums);
  for_vectors<float>(count, [=, columns = given](auto d, std::size_t at) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> di;
    const auto exact = hn::Sub(hn::LoadU(di, words + at),
                               hn::Mul(hn::Set(di, row.zero), hn::LoadU(di, columns.sums + at)));
    const auto scaled = hn::Mul(hn::ConvertTo(d, exact), hn::LoadU(d, columns.scales + at));
    const auto shift = hn::Mul(hn::Set(d, row.sum), hn::LoadU(d, columns.offsets + at));
    hn::StoreU(hn::BitCast(di, hn::MulAdd(scaled, hn::Set(d, row.scale), shift)), di, words + at);
  });
}

ByteKernels find_byte_kernels() {
  const bool native = may_have_native_dot && has_native_dot();
  return {tile_rows, tile_columns,
          // NOLINTBEGIN(misc-redundant-expression): on some targets they are one type
          native ? multiply<NativeDot> : multiply<WideDot>,
          native ? multiply<NativeDot> : multiply<NarrowDot>,
          // NOLINTEND(misc-redundant-expression)
          copy_flipped, sum_bytes, subtract_zeros, round_row, rescale};
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_byte_kernels);

const ByteKernels& byte_kernels() {
  static const ByteKernels kernels = HWY_DYNAMIC_DISPATCH(find_byte_kernels)();
  return kernels;
}

}  // namespace shoal::cpu
#endif
