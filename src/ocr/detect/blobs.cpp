#include "ocr/detect/blobs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace shoal::ocr {
namespace {

/// Consecutive pixels of one row, and a node in a union-find forest.
struct Run {
  int y;
  int left;
  int right;
  std::int64_t total;
  std::size_t parent;
};

std::size_t root_of(std::vector<Run>& runs, std::size_t run) {
  while (runs[run].parent != run) run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

std::vector<Run> connect_runs(const ProbabilityMap& map, int threshold) {
  const auto is_text = [threshold](std::uint8_t value) { return value > threshold; };
  std::vector<Run> runs;
  std::size_t above = 0;  // the first run of the row before that may still touch one of this row
  for (int y = 0; y < map.height; ++y) {
    const std::size_t row_start = runs.size();
    const std::uint8_t* row = &map.values[std::size_t(y) * map.width];
    const std::uint8_t* row_end = row + map.width;
    for (const std::uint8_t* first = std::find_if(row, row_end, is_text); first != row_end;) {
      const std::uint8_t* last = std::find_if_not(first, row_end, is_text);
      const Run run{y, int(first - row), int(last - row),
                    std::accumulate(first, last, std::int64_t{0}), runs.size()};
      runs.push_back(run);
      while (above < row_start && runs[above].right < run.left) ++above;
      for (std::size_t other = above; other < row_start && runs[other].left <= run.right; ++other) {
        const std::size_t root = root_of(runs, other);
        runs[root_of(runs, run.parent)].parent = root;
      }
      first = std::find_if(last, row_end, is_text);
    }
    above = row_start;
  }
  return runs;
}

using Runs = std::vector<Run>;

std::vector<Runs> components_of(const ProbabilityMap& map, int threshold) {
  Runs runs = connect_runs(map, threshold);
  std::map<std::size_t, Runs> by_root;
  for (std::size_t i = 0; i < runs.size(); ++i) by_root[root_of(runs, i)].push_back(runs[i]);
  std::vector<Runs> components;
  for (auto& [root, own] : by_root) components.push_back(std::move(own));
  return components;
}

float area_of(const Runs& runs) {
  std::int64_t area = 0;
  for (const Run& run : runs) area += run.right - run.left;
  return float(area);
}

Blob blob_of(const Runs& runs) {
  std::vector<Point> corners;
  std::int64_t total = 0;
  for (const Run& run : runs) {
    for (const int x : {run.left, run.right}) {
      for (const int y : {run.y, run.y + 1}) corners.push_back({float(x), float(y)});
    }
    total += run.total;
  }
  return {convex_hull(std::move(corners)), float(total) / (255 * area_of(runs))};
}

/// A blob's own pixels, turned if need be so that the rows of the map cross its text.
class CrossSections {
 public:
  CrossSections(const ProbabilityMap& map, const Runs& runs, bool transposed)
      : transposed_(transposed),
        left_(std::ranges::min(runs, {}, &Run::left).left),
        top_(runs.front().y),
        own_{std::ranges::max(runs, {}, &Run::right).right - left_, runs.back().y + 1 - top_, {}} {
    if (transposed) std::swap(own_.width, own_.height);
    own_.values.resize(std::size_t(own_.width) * own_.height);
    for (const Run& run : runs) {
      for (int x = run.left; x < run.right; ++x) {
        const std::size_t row = transposed ? x - left_ : run.y - top_;
        own_.values[row * own_.width + (transposed ? run.y - top_ : x - left_)] =
            map.values[std::size_t(run.y) * map.width + x];
      }
    }
    sections_ = connect_runs(own_, 0);
    std::vector<float> widths;
    for (const Run& section : sections_) widths.push_back(float(section.right - section.left));
    usual_ = median(std::move(widths));
  }

  [[nodiscard]] float usual_width() const { return usual_; }

  /// The blobs of the sections that are much thicker than usual, or of the others.
  [[nodiscard]] std::vector<Blob> parts(bool thick) const {
    ProbabilityMap chosen = own_;
    for (const Run& section : sections_) {
      if ((float(section.right - section.left) > 1.6F * usual_) == thick) continue;
      std::fill_n(&chosen.values[std::size_t(section.y) * chosen.width + section.left],
                  section.right - section.left, 0);
    }
    std::vector<Blob> blobs;
    for (const Runs& runs : components_of(chosen, 0)) {
      Blob& blob = blobs.emplace_back(blob_of(runs));
      for (Point& point : blob.hull) {
        if (transposed_) std::swap(point.x, point.y);
        point = point + Point{float(left_), float(top_)};
      }
    }
    return blobs;
  }

 private:
  bool transposed_;
  int left_;
  int top_;
  ProbabilityMap own_;
  Runs sections_;
  float usual_ = 0;
};

/// The lines and large glyphs of a blob in which they touch. Empty if it is no such blob.
std::vector<Blob> untangle(const ProbabilityMap& map, const Runs& runs, const Box& box) {
  const CrossSections sections(map, runs, std::abs(box.along.x) > std::abs(box.along.y));
  const float usual = sections.usual_width();
  std::vector<Blob> parts = sections.parts(false);
  std::erase_if(parts,
                [&](const Blob& part) { return smallest_box(part.hull).length < 3 * usual; });
  if (parts.empty()) return {};
  const std::vector<Blob> lines = parts;
  for (const Blob& thick : sections.parts(true)) {
    // With text on both sides, it is only where two lines touch.
    const Box knot = box_along(thick.hull, box.along);
    int sides = 0;
    for (const Blob& line : lines) {
      const Interval reach = box_along(line.hull, box.along).extent(box.along);
      if (overlap(reach, knot.extent(box.along)) < -usual) continue;
      sides |= reach.middle() < dot(knot.centre, box.along) ? 1 : 2;
    }
    if (sides != 3 || knot.length > 2 * usual) parts.push_back(thick);
  }
  return parts;
}

}  // namespace

std::vector<Blob> find_blobs(const ProbabilityMap& map, float threshold) {
  constexpr float least_fill = 0.62F;  // of its box, for a blob that is one line
  std::vector<Blob> blobs;
  for (const Runs& runs : components_of(map, static_cast<int>(threshold * 255))) {
    Blob whole = blob_of(runs);
    const Box box = smallest_box(whole.hull);
    const bool tangled = box.height >= 8 && area_of(runs) < least_fill * box.length * box.height;
    std::vector<Blob> parts = tangled ? untangle(map, runs, box) : std::vector<Blob>();
    if (parts.empty()) parts.push_back(std::move(whole));
    std::ranges::move(parts, std::back_inserter(blobs));
  }
  return blobs;
}

}  // namespace shoal::ocr
