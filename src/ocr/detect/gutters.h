#pragma once

#include <vector>

#include "ocr/geometry.h"

namespace shoal::ocr {

/// Cuts the boxes that reach across a narrow gutter, from one column into the next.
std::vector<Box> cut_at_gutters(const Image& image, std::span<const Box> boxes);

}  // namespace shoal::ocr
