#include "ocr/detect/blobs.h"

#include <algorithm>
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

}  // namespace

std::vector<Blob> find_blobs(const ProbabilityMap& map, float threshold) {
  std::vector<Run> runs = connect_runs(map, static_cast<int>(threshold * 255));
  struct Gathered {
    std::vector<Point> corners;
    std::int64_t total = 0;
    std::int64_t area = 0;
  };
  std::map<std::size_t, Gathered> by_root;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Gathered& blob = by_root[root_of(runs, i)];
    const Run& run = runs[i];
    for (const int x : {run.left, run.right}) {
      for (const int y : {run.y, run.y + 1}) blob.corners.push_back({float(x), float(y)});
    }
    blob.total += run.total;
    blob.area += run.right - run.left;
  }
  std::vector<Blob> blobs;
  blobs.reserve(by_root.size());
  for (auto& [root, blob] : by_root) {
    blobs.push_back(
        {convex_hull(std::move(blob.corners)), float(blob.total) / float(255 * blob.area)});
  }
  return blobs;
}

}  // namespace shoal::ocr
