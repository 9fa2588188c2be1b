#pragma once

// Text extractors gather lines into blocks, read each block row by row, and guess the blocks'
// order. The fewer blocks there are, the less there is to guess.

#include <cmath>
#include <span>
#include <vector>

#include "document/pdf/font.h"
#include "ocr/geometry.h"

namespace shoal::document {

/// How far apart two rows of a block may be, in sizes of its type. Poppler's limit is 1.5.
inline constexpr float linking_distance = 1.4F;

/// Poppler keeps words out of a block that covers them only if their size is under 40% of its own.
inline float tiny_size(float size) {
  return std::max(std::floor(size / HiddenFont::tall_height), 1.0F);
}

/// The size of a blank that is too small to join any text.
inline constexpr float speck_size = 2;

/// Lines that are read one after another on one level.
struct Row {
  std::size_t first;
  std::size_t end;
  ocr::Interval across;
  float level;
};

/// Rows that are read from the top down, with no other text within their bounds: a column, say, or
/// a table. It can be one block.
struct Run {
  std::vector<Row> rows;
  ocr::Interval across;
  ocr::Interval levels;
  float size;         ///< of its type
  bool is_enclosed;   ///< a column runs round it, as round a caption
  bool follows_page;  ///< it is not sideways, or at some other angle to most text

  [[nodiscard]] std::size_t first() const { return rows.front().first; }
  [[nodiscard]] std::size_t end() const { return rows.back().end; }
};

/// Divides lines, which are in reading order, into runs. Each has its box and its size of type.
std::vector<Run> find_runs(std::span<const ocr::Line> lines, std::span<const ocr::Box> boxes,
                           std::span<const float> sizes);

}  // namespace shoal::document
