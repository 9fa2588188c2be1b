#pragma once

#include "ocr/geometry.h"

namespace shoal::ocr {

struct Found {
  Box box;
  std::string text = {};
  std::vector<WordSpan> words = {};  ///< placed in pixels from the middle of the box
};

/// Rows in reading order, each with the indices of its lines from left to right. Columns of prose
/// are read one after the other, and anything else, such as a table, row by row. `along` is the
/// direction in which the page is read.
std::vector<std::vector<std::size_t>> reading_order(std::span<const Found> lines, Point along);

}  // namespace shoal::ocr
