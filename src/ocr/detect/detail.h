#pragma once

#include "ocr/detect/probability_map.h"
#include "ocr/geometry.h"

namespace shoal::ocr {

/// The parts of the image that have sharp marks outside the `known` boxes. They might be small
/// print; on a clean scan whose text is all known, there are none. The parts do not overlap.
std::vector<Region> unexplained_detail(const Image& image, std::span<const Box> known);

}  // namespace shoal::ocr
