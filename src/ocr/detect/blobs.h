#pragma once

#include "ocr/detect/probability_map.h"
#include "ocr/geometry.h"

namespace shoal::ocr {

/// Connected pixels of a probability map.
struct Blob {
  std::vector<Point> hull;
  float score = 0;  ///< their mean, from 0 to 1
};

/// The blobs of pixels above `threshold`, a probability. Pixels that touch at a corner connect,
/// but a line is parted from a large glyph or another line that it touches.
std::vector<Blob> find_blobs(const ProbabilityMap& map, float threshold);

}  // namespace shoal::ocr
