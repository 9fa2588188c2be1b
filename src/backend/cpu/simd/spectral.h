#pragma once

// The transforms of spectral_conv.cpp, on many channels at once.

#include <cstdint>

namespace shoal::cpu {

/// With the spectrum of a tile of real rows as `a - i b`, its planes are `a` at frequency 0, then
/// `a - b`, `a` and `b` for each frequency in between, and `a` at the highest.
constexpr std::int64_t planes_of(std::int64_t length) { return 3 * length / 2 - 1; }

/// Of a tile's rows, where a row's energy is a weighted sum of its channels' squares.
struct Energies {
  float mean;
  float least;
};

struct SpectralKernels {
  /// Every vector width divides this, and so must the channels.
  static constexpr std::int64_t channel_unit = 16;

  /// Each energy has its own weights. The mean is not finite if any square is not.
  Energies (*measure)(const float* const* rows, std::int64_t channels, const float* mean_weights,
                      const float* least_weights);
  /// From a tile's rows to its planes, which are `stride` apart.
  void (*analyse)(const float* const* rows, std::int64_t channels, float* planes,
                  std::int64_t stride);
  /// From the planes' products back to the first `count` rows, which are `row_stride` apart.
  void (*synthesise)(const float* planes, std::int64_t stride, std::int64_t channels, float* rows,
                     std::int64_t row_stride, std::int64_t count);
};

/// `length` is 8, 12, 16 or 24.
SpectralKernels spectral_kernels(std::int64_t length);

}  // namespace shoal::cpu
