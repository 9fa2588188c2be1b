#pragma once

#include "ocr/found.h"

namespace shoal::ocr {

/// A line's place in the layout, with the meanings that `Line` gives.
struct Placed {
  std::size_t index = 0;
  int block = 0;
  int row = 0;
  int column = -1;
};

/// The lines in reading order. Columns of text are read one after the other, and anything else,
/// such as a table, row by row. `along` is the direction in which the page's boxes point.
std::vector<Placed> reading_order(std::span<const Found> lines, Point along);

}  // namespace shoal::ocr
