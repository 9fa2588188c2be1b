#include "backend/cpu/product/spectral_guard.h"

#include <algorithm>
#include <vector>

namespace shoal::cpu {

void weigh_channels(std::span<const float> largest, float limit, std::span<float> mean_weights,
                    std::span<float> least_weights) {
  // Trained filters connect most channels within this factor of their strongest connection.
  constexpr float usual_spread = 1024;
  const std::size_t columns = largest.size() / mean_weights.size();
  std::ranges::fill(mean_weights, 0.0F);
  std::ranges::fill(least_weights, 0.0F);
  if (!std::ranges::all_of(largest, [&](float weight) { return weight <= limit; })) return;

  std::vector<float> peaks(columns);
  for (std::size_t at = 0; at < largest.size(); at += columns) {
    for (std::size_t column = 0; column < columns; ++column) {
      peaks[column] = std::max(peaks[column], largest[at + column]);
    }
  }
  for (std::size_t channel = 0; channel < mean_weights.size(); ++channel) {
    float most = 0;
    float least = 1;
    for (std::size_t column = 0; column < columns; ++column) {
      if (peaks[column] == 0) continue;
      const float share = largest[channel * columns + column] / peaks[column];
      most = std::max(most, share);
      least = std::min(least, share);
    }
    const float sure = std::min(most, least * usual_spread);
    mean_weights[channel] = most * most;
    least_weights[channel] = sure * sure;
  }
}

}  // namespace shoal::cpu
