#pragma once

#include <vector>

#include "ocr/geometry.h"

namespace shoal::ocr {

/// Finds the drop capitals, and takes them out of `boxes`, which must point the way that they are
/// read. The detector misses some, and counts parts of others to the lines beside them.
std::vector<Box> take_initials(const Image& image, std::vector<Box>& boxes);

}  // namespace shoal::ocr
