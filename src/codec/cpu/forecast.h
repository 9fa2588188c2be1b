#pragma once

// From a cell's prediction and expected error to the number that is coded and its context.
// shaders/forecast.wgsl is the same for a GPU.

#include "codec/cpu/plane.h"

namespace shoal::codec {

inline constexpr std::int32_t largest_residual = (1 << 24) - 1;
inline constexpr std::int32_t highest_level = 191;

[[gnu::always_inline]] inline std::int32_t residual_of(std::int32_t value, std::int32_t guess) {
  return std::min(std::max(16 * value - guess, -largest_residual), largest_residual);
}

/// About 8 log2(1 + 64 × error), for an expected error given in 1024ths.
[[gnu::always_inline]] inline std::int32_t level_of(std::uint32_t error) {
  const auto raised = static_cast<std::int32_t>(std::min((error >> 4U) + 1, 0xffffffU));
  return (std::bit_cast<std::int32_t>(static_cast<float>(raised)) >> 20) - 127 * 8;
}

struct Forecast {
  /// In 16ths.
  std::int32_t guess;
  std::int32_t level;

  [[nodiscard]] [[gnu::always_inline]] std::int32_t whole() const { return (guess + 8) >> 4; }
  [[nodiscard]] [[gnu::always_inline]] std::int32_t fraction() const {
    return guess - 16 * whole();
  }

  /// Where errors are about a step or less, it matters how near the guess is to a half.
  [[nodiscard]] [[gnu::always_inline]] std::int32_t nearness() const {
    return (std::abs(fraction()) * 11) >> 5;
  }
  [[nodiscard]] [[gnu::always_inline]] std::int32_t context() const {
    const std::int32_t coarse = level >> 2;
    return coarse + (coarse < 13 ? 2 * coarse + nearness() : 26);
  }

  /// The side to which the guess leans has the smaller numbers.
  [[nodiscard]] [[gnu::always_inline]] std::int32_t leaning(std::int32_t difference) const {
    const std::int32_t sign = fraction() >> 31;
    return (difference ^ sign) - sign;
  }
  [[nodiscard]] [[gnu::always_inline]] std::uint32_t number(std::int32_t value) const {
    return fold(leaning(value - whole()));
  }
  [[nodiscard]] [[gnu::always_inline]] std::int32_t value(std::uint32_t number) const {
    return whole() + leaning(unfold(number));
  }
};

/// What the network measures its inputs and its shift in: 16ths, and never quite zero.
inline std::int32_t unit_of(std::uint32_t error) {
  return static_cast<std::int32_t>(std::min(error >> 6U, 1U << 22U)) + 4;
}

[[gnu::always_inline]] inline NetworkInputs inputs_of(const Row& row, std::int64_t x, int taps,
                                                      std::int32_t guess, std::uint32_t error,
                                                      const Limits& limits) {
  std::array<std::int32_t, network_inputs> raw{};
  for (int tap = 0; tap < std::min(taps, residual_taps); ++tap) {
    const std::int32_t value = row.term_values[tap][x];
    if (value == absent) continue;
    raw[tap] = row.term_residuals[tap][x];
    raw[residual_taps + tap] = std::abs(raw[tap]);
    if (tap < value_taps) raw[2 * residual_taps + tap] = 16 * value - guess;
  }
  constexpr int others = 2 * residual_taps + value_taps;
  raw[others] = std::abs(row.term_residuals[taps][x]);
  raw[others + 1] = std::abs(row.term_residuals[taps + 1][x]);
  raw[others + 2] = limits.low == Limits{}.low ? guess : guess - limits.low;

  const std::int32_t unit = unit_of(error);
  const std::int32_t inverse = (1 << 27) / unit;
  NetworkInputs inputs;
  for (int input = 0; input < network_inputs; ++input) {
    const std::int32_t near = std::min(std::max(raw[input], -8 * unit), 8 * unit);
    inputs[input] = static_cast<std::int16_t>((near * inverse + (1 << 22)) >> 23);
  }
  inputs[others + 3] = static_cast<std::int16_t>((level_of(error) >> 1) - 24);
  return inputs;
}

[[gnu::always_inline]] inline Forecast refined(const Network& network, const NetworkInputs& inputs,
                                               std::int32_t guess, std::uint32_t error,
                                               const Limits& limits) {
  const auto [shift, octaves] = network.run(inputs);
  guess += (std::clamp(shift >> 5, -255, 255) * unit_of(error) + 32) >> 6;
  return {std::clamp(guess, limits.low, limits.high),
          std::clamp(level_of(error) + (octaves >> 8), 0, highest_level)};
}

}  // namespace shoal::codec
