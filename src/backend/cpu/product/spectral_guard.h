#pragma once

// Which tiles of a convolution may go through their spectra. A transform spreads the rounding error
// of a tile's loudest row over all of its outputs, so it serves only where no row is much quieter.

#include <span>

#include "backend/cpu/simd/spectral.h"

namespace shoal::cpu {

/// Fills in how much each input channel counts in a tile's `Energies`: towards the mean, by the
/// most that it matters to an output channel, and towards the least, only if it matters to all.
/// `largest` is [input channel, output channel], the largest magnitude among the taps. A filter
/// with one that is NaN or past `limit` gets weights that no tile passes with.
void weigh_channels(std::span<const float> largest, float limit, std::span<float> mean_weights,
                    std::span<float> least_weights);

/// False too for silence, and for a tile with a NaN, an infinity or a square that overflows.
inline bool is_level(Energies tile) {
  // The errors are then within about 16 times those of the direct form.
  constexpr float most_ratio = 16 * 16;
  // Well above where squares underflow.
  constexpr float quietest = 1e-30F;
  return tile.least >= quietest && tile.mean / most_ratio <= tile.least && tile.mean < 1e38F;
}

}  // namespace shoal::cpu
