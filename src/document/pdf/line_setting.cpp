#include "document/pdf/line_setting.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "document/pdf/blanks.h"
#include "document/pdf/runs.h"

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Point;

/// The size of type for each line. Extractors group lines of equal size, and measure a gutter and
/// the space between lines in it. So a paragraph has one size, and most share the page's.
std::vector<float> type_sizes(std::span<const ocr::Line> lines, std::span<const Box> boxes) {
  std::map<int, std::vector<float>> by_block;
  std::vector<float> sizes;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    sizes.push_back(boxes[i].height);
    by_block[lines[i].block].push_back(sizes.back());
  }
  const float usual = ocr::median(sizes);
  const auto snapped = [](float size, float to) {
    return std::abs(size - to) < 0.35F * to ? to : size;
  };
  std::map<int, float> of_block;
  for (auto& [block, own] : by_block) of_block[block] = ocr::median(std::move(own));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    sizes[i] =
        std::max(std::round(snapped(snapped(sizes[i], of_block[lines[i].block]), usual)), 1.0F);
  }
  return sizes;
}

/// Extractors join touching lines of one size, and with them all that lies within their bounds.
/// So of two runs that touch, the shorter gets smaller type.
void set_runs_apart(std::span<Run> runs) {
  std::vector<Run*> longest_first;
  for (Run& run : runs) longest_first.push_back(&run);
  std::ranges::stable_sort(longest_first, std::greater(),
                           [](const Run* run) { return run->rows.size(); });
  for (auto next = longest_first.begin(); next != longest_first.end(); ++next) {
    Run& run = **next;
    const auto joins = [&](const Run* other) {
      const float size = std::max(run.size, other->size);
      return std::abs(run.size - other->size) < 0.06F * size &&
             ocr::overlap(run.across, other->across) > size / 2 &&
             ocr::overlap(run.levels, other->levels) > -1.6F * size;
    };
    while (run.size > 1 && std::any_of(longest_first.begin(), next, joins)) {
      run.size = std::floor(0.9F * run.size);
    }
  }
}

/// Extractors read across a gutter that is anywhere narrower than the type's size. This gives how
/// far each end of a line must draw back from the next column.
ocr::Interval gutter_insets(const Box& own, std::span<const Box> beside, float size) {
  const Point axis = ocr::nearest_edge(own.along);  // their blocks are upright
  const float long_line = 6 * size;
  ocr::Interval insets;
  for (const Box& box : beside) {
    const Point offset = box.centre - own.centre;
    const float gap = -ocr::overlap(own.extent(axis), box.extent(axis));
    // On a skewed page, long lines that are far apart may even overlap.
    const bool faces = box.length > long_line
                           ? gap > -std::min(1.5F * size, own.length / 2)
                           : gap > -size / 2 && std::abs(ocr::dot(offset, own.down())) < 2 * size;
    if (!faces) continue;
    float& inset = ocr::dot(offset, own.along) < 0 ? insets.low : insets.high;
    // A whole column does not give way to a short line, which must then go all the way.
    const float share = own.length <= long_line && box.length > long_line ? 1 : 0.5F;
    inset = std::max(inset, share * (1.15F * std::clamp(box.height, size, 1.5F * size) - gap));
  }
  return insets;
}

/// The lines of the runs that are level with some part of this one.
std::vector<Box> lines_beside(const Run& run, std::span<const Run> runs,
                              std::span<const Box> boxes) {
  std::vector<Box> beside;
  for (const Run& other : runs) {
    if (&other == &run || other.is_enclosed != run.is_enclosed ||
        ocr::overlap(other.levels, run.levels) < -0.7F * run.size) {
      continue;
    }
    for (std::size_t i = other.first(); i < other.end(); ++i) beside.push_back(boxes[i]);
  }
  return beside;
}

LineSetting setting_of(const Box& own, std::span<const Box> beside, float size) {
  const ocr::Interval insets = gutter_insets(own, beside, size);
  // A scrap in a gutter has no room to draw back, and would join both columns.
  if (insets.low + insets.high > 2 * own.length / 3) return {tiny_size(size), {}};
  return {size, insets};
}

}  // namespace

std::vector<LineSetting> line_settings(std::span<const ocr::Line> lines,
                                       std::span<const Box> boxes) {
  if (lines.empty()) return {};
  std::vector<Run> runs = find_runs(lines, boxes, type_sizes(lines, boxes));
  set_runs_apart(runs);
  std::vector<LineSetting> settings;
  for (const Run& run : runs) {
    const std::vector<Box> beside = lines_beside(run, runs, boxes);
    for (std::size_t i = run.first(); i < run.end(); ++i) {
      settings.push_back(setting_of(boxes[i], beside, run.size));
    }
    // Extractors go wrong only where text lies side by side.
    const bool has_cells = run.end() - run.first() > run.rows.size();
    if (has_cells || run.is_enclosed || !beside.empty()) tie_together(run, lines, boxes, settings);
  }
  put_margin_last(lines, boxes, settings);
  return settings;
}

}  // namespace shoal::document
