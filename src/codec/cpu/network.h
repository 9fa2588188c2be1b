#pragma once

// The small integer network of the highest effort. From a cell's neighbourhood, it moves the linear
// prediction and rescales the expected error.

#include <array>

#include "codec/format/bits.h"

namespace shoal::codec {

inline constexpr int network_inputs = 32;
inline constexpr int network_units = 24;
inline constexpr int network_outputs = 2;

/// How many taps give it their residuals, and how many their values.
inline constexpr int residual_taps = 10;
inline constexpr int value_taps = 8;

/// Inputs and hidden units count 16ths, and the weights of the two layers 32nds and 128ths.
using NetworkInputs = std::array<std::int16_t, network_inputs>;

struct Network {
  std::array<NetworkInputs, network_units> hidden{};
  std::array<std::int16_t, network_units> hidden_bias{};
  std::array<std::array<std::int16_t, network_units>, network_outputs> output{};
  std::array<std::int16_t, network_outputs> output_bias{};

  /// In 2048ths: the shift in units of the expected error, and the scale's change in octaves.
  [[nodiscard]] [[gnu::always_inline]] std::array<std::int32_t, network_outputs> run(
      const NetworkInputs& inputs) const {
    std::array<std::int32_t, network_outputs> sums{16 * output_bias[0], 16 * output_bias[1]};
    for (int unit = 0; unit < network_units; ++unit) {
      std::int32_t sum = 16 * hidden_bias[unit];
      // Unrolled, this would not be vectorised.
#pragma GCC unroll 1
      for (int input = 0; input < network_inputs; ++input) {
        sum += hidden[unit][input] * inputs[input];
      }
      const std::int32_t active = std::max(sum >> 5, 0);
      sums[0] += output[0][unit] * active;
      sums[1] += output[1][unit] * active;
    }
    return sums;
  }
};

inline constexpr std::int16_t largest_network_weight = 255;

void write_network(BitWriter& out, const Network& network);
Network read_network(BitReader& in);

}  // namespace shoal::codec
