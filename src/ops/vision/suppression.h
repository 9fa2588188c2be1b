#pragma once

#include <shoal/vision.h>

#include <span>

namespace shoal::vision {

struct Chosen {
  Shape positions;
  /// What each score was multiplied by.
  std::vector<double> decays;
};

/// `non_max_suppression` on the host. `corners` has four values for each score.
Chosen choose_boxes(std::span<const double> corners, std::span<const double> scores,
                    const SuppressionOptions& options);

}  // namespace shoal::vision
