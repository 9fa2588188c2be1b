#include "document/pdf/blanks.h"

#include <algorithm>
#include <cmath>

namespace shoal::document {

using ocr::Point;

void tie_together(const Run& run, std::span<LineSetting> settings) {
  const float size = settings[run.first()].place.height;
  const Point axis = settings[run.first()].place.along;
  const Point down = ocr::turned(axis);
  // Blanks are never in the tall font, whose baseline is lower.
  const float extra_height =
      settings[run.first()].is_tiny ? (HiddenFont::tall_height - 1) * size : 0;
  const float lower = extra_height * float(0.5 - HiddenFont::descent);
  const auto add_before = [&](std::size_t line, ocr::Interval across, float level) {
    settings[line].blanks.push_back(
        {axis * across.middle() + down * (level + lower), axis, across.length(), size});
  };
  const auto extent = [&](std::size_t i) { return settings[i].place.extent(axis); };
  const auto level = [&](std::size_t i) { return ocr::dot(settings[i].place.centre, down); };
  const auto levels = [&](const Row& row) {
    ocr::Interval all{level(row.first), level(row.first)};
    for (std::size_t i = row.first; i < row.end; ++i) all = ocr::united(all, {level(i), level(i)});
    return all;
  };
  for (const Row& row : run.rows) {
    if (row.first != run.first()) {
      const float top = levels(*(&row - 1)).high;
      const float gap = levels(row).low - top;
      const int steps = int(std::ceil(gap / (linking_distance * size)));
      const ocr::Interval a = extent(row.first - 1);
      const ocr::Interval b = extent(row.first);
      const auto [left, right] = std::minmax({a.middle(), b.middle()});
      const ocr::Interval across{left - size / 4, right + size / 4};
      for (int step = 1; step < steps; ++step) {
        add_before(row.first, across, top + gap * float(step) / float(steps));
      }
    }
    for (std::size_t i = row.first + 1; i < row.end; ++i) {
      const ocr::Interval a = extent(i - 1);
      const ocr::Interval b = extent(i);
      const ocr::Interval gap{std::min(a.high, b.high) + size / 5,
                              std::max(a.low, b.low) - size / 5};
      if (gap.length() > size / 5) add_before(i, gap, level(i));
    }
  }
}

}  // namespace shoal::document
