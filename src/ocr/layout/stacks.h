#pragma once

#include "ocr/layout/items.h"

namespace shoal::ocr {

/// Lines that stand closely one under the other: some paragraphs, or part of a table's column.
struct Stack {
  Items items;
  Interval x;
  Interval y;
  float height = 0;      ///< of its usual line
  bool wordy = false;    ///< most of its lines are long, so it may belong to a column of text
  bool flowing = false;  ///< and their sentences run on from line to line
};

/// Gathers `sorted` into stacks, and notes in each item how it follows the one above.
std::vector<Stack> stacks_of(std::span<Item> sorted);

}  // namespace shoal::ocr
