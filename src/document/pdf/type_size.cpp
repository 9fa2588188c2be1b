#include "document/pdf/type_size.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace shoal::document {
namespace {

using ocr::Box;

/// The bounds of a run as Poppler sees it.
struct Bounds {
  std::span<LineSetting> lines;
  ocr::Interval across;
  ocr::Interval levels;

  explicit Bounds(std::span<LineSetting> settings) : lines(settings) {
    const Box& first = lines.front().place;
    std::vector<ocr::Point> ends;
    for (const LineSetting& line : lines) {
      for (const float side : {-0.5F, 0.5F})
        ends.push_back(line.place.centre + first.along * (side * line.place.length));
    }
    const Box box = ocr::box_along(ends, first.along);
    across = box.extent(first.along);
    levels = box.extent(first.down());
  }

  [[nodiscard]] float size() const { return lines.front().place.height; }

  /// Whether the other is within these distances, in sizes of the larger type.
  [[nodiscard]] bool is_near(const Bounds& other, float aside, float above) const {
    const float larger = std::max(size(), other.size());
    return ocr::dot(lines.front().place.along, other.lines.front().place.along) > 0 &&
           ocr::overlap(across, other.across) > -aside * larger &&
           ocr::overlap(levels, other.levels) > -above * larger;
  }
};

}  // namespace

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

void set_runs_apart(std::span<const Run> runs, std::span<LineSetting> settings) {
  std::vector<Bounds> longest_first;
  for (const Run& run : runs)
    longest_first.emplace_back(settings.subspan(run.first(), run.end() - run.first()));
  std::ranges::stable_sort(longest_first, std::greater(),
                           [](const Bounds& run) { return run.lines.size(); });
  for (auto run = longest_first.begin(); run != longest_first.end(); ++run) {
    const auto ratio = [&](const Bounds& other) {
      return std::min(run->size(), other.size()) / std::max(run->size(), other.size());
    };
    const auto covers = [&](const Bounds& other) {
      return ratio(other) >= 0.4F && run->is_near(other, 0.7F, 0.55F);
    };
    const auto links = [&](const Bounds& other) {
      return ratio(other) > 0.94F && run->is_near(other, 0, 1.6F);
    };
    const auto other = std::find_if(longest_first.begin(), run, covers);
    if (other != run && !run->lines.front().is_tiny) {
      const float size = tiny_size(std::min(run->size(), 1.15F * other->size()));
      for (LineSetting& line : run->lines) {
        line.place.height = size;
        line.is_tiny = true;
      }
    }
    while (run->size() > 1 && std::any_of(longest_first.begin(), run, links)) {
      for (LineSetting& line : run->lines) line.place.height = std::floor(0.9F * line.place.height);
    }
  }
}

}  // namespace shoal::document
