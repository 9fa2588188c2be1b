#include "document/pdf/runs.h"

#include <cmath>
#include <map>

namespace shoal::document {
namespace {

/// A line, measured along and down the page's text.
struct Placed {
  ocr::Interval across;
  float level;
  float size;
  int block;
  int row;
  bool follows_page;  ///< extractors keep other directions apart
  bool is_added;      ///< how the file's own text is set cannot be changed
  bool is_enclosed = false;
};

std::vector<Placed> placed_lines(std::span<const ocr::Line> lines, std::span<const ocr::Box> boxes,
                                 std::span<const float> sizes) {
  const ocr::Point axis = ocr::main_direction(boxes);
  std::vector<Placed> placed;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    placed.push_back({boxes[i].extent(axis), ocr::dot(boxes[i].centre, ocr::turned(axis)), sizes[i],
                      lines[i].block, lines[i].row, ocr::dot(boxes[i].along, axis) > 0.9F,
                      !lines[i].embedded && !lines[i].words.empty()});
  }
  return placed;
}

/// For each block that other text runs round, that text's size. It passes above, beside and below
/// most of the block's lines, with no break.
std::map<int, float> enclosed_blocks(std::span<const Placed> lines) {
  const auto breaks = [](const Placed& a, const Placed& b) {
    const float drop = b.level - a.level;
    return drop < a.size / 2 || drop > 2.5F * a.size || ocr::overlap(a.across, b.across) <= 0 ||
           !a.is_added || !a.follows_page;
  };
  std::map<int, float> size_around;
  std::map<int, int> enclosed_lines;
  for (auto first = lines.begin(); first != lines.end();) {
    const auto last = std::adjacent_find(first, lines.end(), breaks);
    const std::span flow(first, last == lines.end() ? last : last + 1);
    for (const Placed& line : lines) {
      const auto passes = [&](float side) {
        return std::ranges::any_of(flow, [&](const Placed& other) {
          return side * (other.level - line.level) > other.size / 2 &&
                 ocr::overlap(other.across, line.across) > other.size / 2;
        });
      };
      const bool is_outside = line.block < flow.front().block || line.block > flow.back().block;
      if (is_outside && line.is_added && line.follows_page && passes(-1) && passes(1)) {
        size_around[line.block] = flow.back().size;
        ++enclosed_lines[line.block];
      }
    }
    first += std::ssize(flow);
  }
  std::erase_if(size_around, [&](const auto& entry) {
    return 2 * enclosed_lines[entry.first] <=
           std::ranges::count(lines, entry.first, &Placed::block);
  });
  return size_around;
}

/// In tiny type, a caption can lie within a column's block and not be part of it.
void shrink_enclosed(std::span<Placed> lines) {
  const std::map<int, float> size_around = enclosed_blocks(lines);
  for (Placed& line : lines) {
    const auto around = size_around.find(line.block);
    if (around == size_around.end()) continue;
    line.is_enclosed = true;
    line.size = tiny_size(around->second);
  }
}

bool are_alike(const Placed& a, const Placed& b) {
  return a.size == b.size && a.follows_page && b.follows_page && a.is_added && b.is_added;
}

Row row_from(std::span<const Placed> lines, std::size_t first) {
  const Placed& start = lines[first];
  Row row{first, first + 1, start.across, start.level};
  ocr::Interval levels{start.level, start.level};
  for (; row.end < lines.size(); ++row.end) {
    const Placed& line = lines[row.end];
    // On a bent page the cells of a row are not quite level.
    const bool is_next_cell =
        line.row == start.row && ocr::overlap(line.across, row.across) < line.size;
    levels = ocr::united(levels, {line.level, line.level});
    if (!are_alike(start, line) || levels.length() > (is_next_cell ? 0.9F : 0.4F) * start.size)
      break;
    row.across = ocr::united(row.across, line.across);
    row.level = levels.middle();
  }
  return row;
}

bool can_join(const Run& upper, const Run& lower, std::span<const Placed> lines) {
  const float size = upper.size;
  const float drop = lower.levels.low - upper.levels.high;
  const bool is_linked =
      drop > linking_distance * size || ocr::overlap(upper.across, lower.rows.front().across) > 0;
  if (!are_alike(lines[upper.first()], lines[lower.first()]) || drop < size / 2 || !is_linked) {
    return false;
  }
  const ocr::Interval across = ocr::united(upper.across, lower.across);
  const auto is_inside = [&](const Placed& line) {
    return line.follows_page && line.is_enclosed == upper.is_enclosed &&
           ocr::overlap(line.across, across) > size / 2 &&
           line.level > upper.levels.low - 0.55F * size &&
           line.level < lower.levels.high + 0.55F * size;
  };
  return std::ranges::none_of(lines.first(upper.first()), is_inside) &&
         std::ranges::none_of(lines.subspan(lower.end()), is_inside);
}

/// Joins each run to the one before, where it can be and `wanted` says so.
std::vector<Run> joined(std::vector<Run> runs, std::span<const Placed> lines, const auto& wanted) {
  std::vector<Run> result;
  for (Run& run : runs) {
    if (result.empty() || !wanted(result.back(), run) || !can_join(result.back(), run, lines)) {
      result.push_back(std::move(run));
      continue;
    }
    Run& upper = result.back();
    upper.rows.insert(upper.rows.end(), run.rows.begin(), run.rows.end());
    upper.across = ocr::united(upper.across, run.across);
    upper.levels.high = run.levels.high;
  }
  return result;
}

}  // namespace

std::vector<Run> find_runs(std::span<const ocr::Line> lines, std::span<const ocr::Box> boxes,
                           std::span<const float> sizes) {
  std::vector<Placed> placed = placed_lines(lines, boxes, sizes);
  shrink_enclosed(placed);
  std::vector<Run> runs;
  for (std::size_t next = 0; next < placed.size(); next = runs.back().end()) {
    const Row row = row_from(placed, next);
    runs.push_back({{row},
                    row.across,
                    {row.level, row.level},
                    placed[next].size,
                    placed[next].is_enclosed,
                    placed[next].follows_page});
  }
  // Paragraphs come first, and then columns, so that a wide heading does not take a column's top.
  runs = joined(std::move(runs), placed, [&](const Run& upper, const Run& lower) {
    return lines[upper.first()].block == lines[lower.first()].block;
  });
  runs = joined(std::move(runs), placed, [](const Run& upper, const Run& lower) {
    return upper.across.length() < lower.across.length() + 2 * upper.size;
  });
  return joined(std::move(runs), placed, [](const Run&, const Run&) { return true; });
}

}  // namespace shoal::document
