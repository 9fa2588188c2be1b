#pragma once

#include <span>
#include <vector>

#include "ocr/geometry.h"

namespace shoal::document {

struct LineSetting {
  /// Where extractors, which know no slope, are to find the words. It runs along an edge of the
  /// page, and its height is the size of the type.
  ocr::Box place;
  bool is_tiny = false;               ///< the type is a fraction of the line's height
  std::vector<ocr::Box> blanks = {};  ///< white space to put before it
};

/// How to set each line so that text extractors keep columns whole, apart and in order. They go by
/// the type's size and place, and not by the order in the file.
std::vector<LineSetting> line_settings(std::span<const ocr::Line> lines);

}  // namespace shoal::document
