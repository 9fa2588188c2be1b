#include "document/pdf/blanks.h"

#include <algorithm>
#include <cmath>

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Point;

/// Where a line's words lie along `axis`, once its ends have drawn back.
ocr::Interval word_extent(const ocr::Line& line, const Box& box, ocr::Interval insets, Point axis) {
  const ocr::Interval room = box.extent(axis);
  ocr::Interval words{room.high, room.low};
  for (const ocr::Word& word : line.words) {
    words = ocr::united(words, Box::of(word.box).extent(axis));
  }
  return {std::max(words.low, room.low + insets.low),
          std::min(words.high, room.high - insets.high)};
}

}  // namespace

void tie_together(const Run& run, std::span<const ocr::Line> lines, std::span<const Box> boxes,
                  std::span<LineSetting> settings) {
  const float size = run.size;
  const Point axis = ocr::nearest_edge(boxes[run.first()].along);
  const Point down = ocr::turned(axis);
  const auto add_before = [&](std::size_t line, ocr::Interval across, float level) {
    settings[line].blanks.push_back(
        {axis * across.middle() + down * level, axis, across.length(), size});
  };
  const auto extent = [&](std::size_t i) {
    return word_extent(lines[i], boxes[i], settings[i].insets, axis);
  };
  // Poppler puts a sloping line at the level of its start.
  const auto level = [&](std::size_t i) {
    return ocr::dot(boxes[i].centre - boxes[i].along * (boxes[i].length / 2), down);
  };
  for (const Row& row : run.rows) {
    if (row.first != run.first()) {
      const float top = level(row.first - 1);
      const float gap = level(row.first) - top;
      const int steps = int(std::ceil(gap / (linking_distance * size)));
      const ocr::Interval a = extent(row.first - 1);
      const ocr::Interval b = extent(row.first);
      const auto [left, right] = std::minmax({a.middle(), b.middle()});
      // In tiny type, the spaces are too wide to hold a line's words together.
      const ocr::Interval across =
          run.is_enclosed ? ocr::united(a, b) : ocr::Interval{left - size / 4, right + size / 4};
      for (int step = 1; step < steps; ++step) {
        add_before(row.first, across, top + gap * float(step) / float(steps));
      }
    }
    for (std::size_t i = row.first + 1; i < row.end; ++i) {
      if (settings[i - 1].size != settings[i].size) continue;
      const ocr::Interval a = extent(i - 1);
      const ocr::Interval b = extent(i);
      const ocr::Interval gap{std::min(a.high, b.high) + size / 5,
                              std::max(a.low, b.low) - size / 5};
      if (gap.length() > size / 5) add_before(i, gap, level(i));
    }
  }
}

// Poppler takes a sideways block to come before each block that it is level with, and yet after
// all that lie to its left. If it starts with the left column, it thus gives the right one first.
// A blank in the top left corner makes it start there instead, and go straight to the margin.
void put_margin_last(std::span<const ocr::Line> lines, std::span<const Box> boxes,
                     std::span<LineSetting> settings) {
  const Point axis = ocr::nearest_edge(ocr::main_direction(boxes));
  const Point down = ocr::turned(axis);
  const auto is_upright = [&](const Box& box) { return ocr::dot(box.along, axis) > 0.9F; };
  const auto is_in_margin = [&](const Box& line) {
    return std::abs(ocr::dot(line.along, down)) > 0.9F &&
           std::ranges::none_of(boxes, [&](const Box& box) {
             return is_upright(box) && ocr::dot(box.centre - line.centre, axis) > 0 &&
                    ocr::overlap(box.extent(down), line.extent(down)) > 0;
           });
  };
  const Box* longest = nullptr;
  ocr::Interval across = boxes.front().extent(axis);
  ocr::Interval levels = boxes.front().extent(down);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    across = ocr::united(across, boxes[i].extent(axis));
    levels = ocr::united(levels, boxes[i].extent(down));
    const bool is_longer = longest == nullptr || boxes[i].length > longest->length;
    if (is_longer && !lines[i].embedded && is_in_margin(boxes[i])) longest = &boxes[i];
  }
  if (longest == nullptr) return;
  LineSetting& setting = settings[longest - boxes.data()];
  constexpr float speck = 2;  // too small to join any text
  const Point corner = axis * across.low + down * (levels.low - 2 * speck);
  setting.blanks.push_back({corner, axis, speck, speck});
  levels.low -= 2 * speck;
  // This makes the margin one block, which is level with the corner.
  setting.blanks.push_back({axis * ocr::dot(longest->centre, axis) + down * levels.middle(),
                            ocr::nearest_edge(longest->along), levels.length(), setting.size});
}

}  // namespace shoal::document
