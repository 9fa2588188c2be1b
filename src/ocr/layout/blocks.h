#pragma once

#include "ocr/layout/items.h"

namespace shoal::ocr {

struct Cell {
  Items items;
  int column = -1;  ///< outside a table
};

/// A paragraph or a table: its rows, each with its cells from left to right.
using Block = std::vector<std::vector<Cell>>;

/// Divides a region that has no columns of text.
std::vector<Block> blocks_of(const Items& region);

}  // namespace shoal::ocr
