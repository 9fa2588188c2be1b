#pragma once

// The transforms of product/winograd_conv.cpp, on many channels at once.

#include <array>
#include <cstdint>

namespace shoal::cpu {

struct WinogradKernels {
  static constexpr std::int64_t planes = 16;
  /// No vector has more lanes.
  static constexpr std::int64_t least_channels = 16;

  /// The 4 × 4 pixels that a tile reads, row by row.
  using Patch = std::array<const float*, planes>;

  /// From `channels` of a patch, starting at `first`, to its planes, which are `stride` apart.
  void (*to_planes)(const Patch& patch, std::int64_t first, std::int64_t channels, float* planes,
                    std::int64_t stride);
  /// From the planes' products to the two lines of output of `tiles` neighbours. Each tile of a
  /// plane, and each pixel, has `width` values, which is whole vectors. False if any is not finite.
  bool (*to_pixels)(const float* planes, std::int64_t stride, std::int64_t tiles,
                    std::int64_t width, float* upper, float* lower);
};

WinogradKernels winograd_kernels();

}  // namespace shoal::cpu
