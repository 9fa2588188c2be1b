#pragma once

#include <memory>
#include <span>
#include <vector>

struct SRC_STATE_tag;

namespace shoal::audio {

/// Changes the rate of one channel, piece by piece.
class Resampler {
 public:
  Resampler(int from_rate, int to_rate);

  /// A few samples are held back until the `last` piece.
  std::vector<float> convert(std::span<const float> samples, bool last);

 private:
  double ratio_;
  std::shared_ptr<SRC_STATE_tag> state_;
};

}  // namespace shoal::audio
