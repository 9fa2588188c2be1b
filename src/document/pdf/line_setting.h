#pragma once

#include <span>
#include <vector>

#include "ocr/geometry.h"

namespace shoal::document {

struct LineSetting {
  float size;                         ///< of the type, in pixels
  ocr::Interval insets;               ///< how far each end draws back
  std::vector<ocr::Box> blanks = {};  ///< white space to put before it
};

/// How to set each line, which lies in the matching box, so that text extractors keep columns
/// whole and apart. They go by the type's size and place, and not by the order in the file.
std::vector<LineSetting> line_settings(std::span<const ocr::Line> lines,
                                       std::span<const ocr::Box> boxes);

}  // namespace shoal::document
