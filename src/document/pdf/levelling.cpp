#include "document/pdf/levelling.h"

#include <algorithm>
#include <cmath>

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Interval;
using ocr::Point;

// In sizes of the type.
constexpr float row_spread = 0.4F;
constexpr float least_drop = 0.6F;

/// The nearest values that never fall, by pooling adjacent violators.
void make_ascending(std::span<float> values) {
  struct Group {
    float mean;
    int count;
  };
  std::vector<Group> groups;
  for (const float value : values) {
    Group group{value, 1};
    for (; !groups.empty() && groups.back().mean > group.mean; groups.pop_back()) {
      const auto [mean, count] = groups.back();
      group.count += count;
      group.mean += (mean - group.mean) * float(count) / float(group.count);
    }
    groups.push_back(group);
  }
  auto next = values.begin();
  for (const Group& group : groups) next = std::fill_n(next, group.count, group.mean);
}

}  // namespace

Box level_box(const ocr::Line& line, float size) {
  const Box box = Box::of(line.box);
  std::vector<Point> ends;
  const auto add_ends = [&](const Box& part) {
    const float middle = ocr::dot(part.centre - box.centre, box.along);
    for (const float end : {middle - part.length / 2, middle + part.length / 2}) {
      ends.push_back(box.centre + box.along * end);
    }
  };
  for (const ocr::Word& word : line.words) add_ends(Box::of(word.box));
  if (ends.empty()) add_ends(box);
  Box level = ocr::box_along(ends, ocr::nearest_edge(box.along));
  level.height = size;
  return level;
}

void level_rows(const Run& run, std::span<LineSetting> settings) {
  const Point down = settings[run.first()].place.down();
  const auto level_of = [&](std::size_t i) { return ocr::dot(settings[i].place.centre, down); };
  std::vector<float> slacks;   // how far a row's cells may lie from its level
  std::vector<float> offsets;  // the least that it must lie under the first row
  std::vector<float> levels;   // less that offset
  for (const Row& row : run.rows) {
    Interval own{level_of(row.first), level_of(row.first)};
    for (std::size_t i = row.first; i < row.end; ++i) {
      own = ocr::united(own, {level_of(i), level_of(i)});
    }
    const float slack = std::min(own.length(), row_spread * run.size) / 2;
    float offset = 0;
    if (!offsets.empty()) {
      const float drop = row.level - run.rows[offsets.size() - 1].level;
      offset = offsets.back() + std::min(least_drop * run.size + slacks.back() + slack, drop);
    }
    slacks.push_back(slack);
    offsets.push_back(offset);
    levels.push_back(own.middle() - offset);
  }
  make_ascending(levels);
  for (std::size_t r = 0; r < run.rows.size(); ++r) {
    const float level = levels[r] + offsets[r];
    for (std::size_t i = run.rows[r].first; i < run.rows[r].end; ++i) {
      const float move =
          std::clamp(level_of(i), level - slacks[r], level + slacks[r]) - level_of(i);
      settings[i].place.centre = settings[i].place.centre + down * move;
    }
  }
}

std::vector<ocr::Line> with_sideways_whole(std::span<const ocr::Line> lines) {
  std::vector<Box> boxes;
  for (const ocr::Line& line : lines) boxes.push_back(Box::of(line.box));
  const Point axis = ocr::main_direction(boxes);
  const auto are_pieces = [&](const Box& a, const Box& b) {
    return std::abs(ocr::dot(a.along, axis)) < 0.5F && ocr::dot(a.along, b.along) > 0.98F &&
           ocr::overlap(a.extent(a.down()), b.extent(a.down())) > a.height / 2 &&
           ocr::overlap(a.extent(a.along), b.extent(a.along)) > -2 * a.height;
  };
  std::vector<ocr::Line> whole;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const ocr::Line& line = lines[i];
    if (i == 0 || line.embedded || lines[i - 1].embedded || !are_pieces(boxes[i - 1], boxes[i])) {
      whole.push_back(line);
      continue;
    }
    ocr::Line& last = whole.back();
    std::vector<Point> corners(last.box.begin(), last.box.end());
    corners.insert(corners.end(), line.box.begin(), line.box.end());
    last.box = ocr::box_along(corners, boxes[i].along).corners();
    last.words.insert(last.words.end(), line.words.begin(), line.words.end());
  }
  return whole;
}

void stand_upright(std::span<const ocr::Line> lines, std::span<const Box> boxes,
                   std::span<LineSetting> settings) {
  const ocr::Point axis = ocr::nearest_edge(ocr::main_direction(boxes));
  const auto is_turned = [&](const LineSetting& line) {
    return ocr::dot(line.place.along, axis) < 0.5F;
  };
  float all = 0;
  float turned = 0;
  for (const LineSetting& line : settings) {
    all += line.place.length;
    turned += is_turned(line) ? line.place.length : 0;
  }
  if (turned > all / 5) return;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_turned(settings[i]) && !lines[i].embedded) {
      settings[i].place = settings[i].place.facing(axis);
    }
  }
}

}  // namespace shoal::document
