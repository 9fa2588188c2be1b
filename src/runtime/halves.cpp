#include "runtime/halves.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/parallel.h"

namespace shoal {
namespace {

/// Without branches, so that a loop of it is vectorised.
inline std::uint16_t half_bits(float value) {
  const auto word = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = word & 0x7fffffffU;
  // Below 2^-14, halves are multiples of 2^-24, as floats from 0.5 to 1 are.
  const std::uint32_t small = std::bit_cast<std::uint32_t>(std::abs(value) + 0.5F) - 0x3f000000U;
  const std::uint32_t rounded = magnitude + 0xfffU + ((magnitude >> 13U) & 1U);
  const std::uint32_t large = std::min((rounded - 0x38000000U) >> 13U, 0x7c00U);
  const std::uint32_t number = magnitude < 0x38800000U ? small : large;
  const std::uint32_t result = magnitude > 0x7f800000U ? 0x7e00U : number;
  return static_cast<std::uint16_t>(result | ((word >> 16U) & 0x8000U));
}

}  // namespace

Half::Half(float value) : bits(half_bits(value)) {}

Half::operator float() const {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t bias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
  const float value = magnitude < 0x400U ? static_cast<float>(magnitude) * 0x1p-24F
                                         : std::bit_cast<float>((magnitude << 13U) + bias);
  return (bits & 0x8000U) != 0 ? -value : value;
}

float largest_magnitude(std::span<const float> values) {
  // As integers, magnitudes keep their order, NaN is the largest, and the loop is vectorised.
  const auto magnitude = [](float value) { return std::bit_cast<std::int32_t>(value) & INT32_MAX; };
  std::int32_t largest = 0;
  for (const float value : values) largest = std::max(largest, magnitude(value));
  return std::bit_cast<float>(largest);
}

bool suit_f16(std::span<const float> values) {
  const float largest = largest_magnitude(values);
  return largest >= 0x1p-10F && largest <= 65504;
}

bool lies_in_runs(const Layout& layout, std::int64_t count) {
  const auto whole = [&](std::int64_t length) { return length % count == 0; };
  return layout.strides.back() == 1 && whole(layout.shape.back()) && whole(layout.offset) &&
         std::all_of(layout.strides.begin(), layout.strides.end() - 1, whole);
}

void round_to_f16(std::span<const float> values, Half* halves) {
  parallel_ranges(std::ssize(values), 1 << 14, [=](std::int64_t from, std::int64_t to) {
    for (std::int64_t at = from; at < to; ++at) halves[at].bits = half_bits(values[at]);
  });
}

void widen_f16(const Half* halves, std::span<float> values) {
  for (float& value : values) value = static_cast<float>(*halves++);
}

}  // namespace shoal
