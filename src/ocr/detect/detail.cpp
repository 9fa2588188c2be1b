#include "ocr/detect/detail.h"

#include <algorithm>
#include <cmath>

#include "runtime/parallel.h"

namespace shoal::ocr {
namespace {

constexpr int cell = 16;
constexpr int reach = 2;         // an edge may be this many pixels wide
constexpr int least_step = 32;   // in any channel: above a photo's grain, below faded ink
constexpr int least_edges = 12;  // in a cell, in each direction, so that a rule is not a mark

/// Which cells of one row of cells have edges in both directions.
std::vector<bool> marked_cells(const Image& image, int top) {
  const std::size_t stride = std::size_t{3} * image.width;
  const std::size_t length = std::size_t{3} * std::max(image.width - reach, 0);
  std::vector<std::uint8_t> across(length);
  std::vector<std::uint8_t> down(length);
  const auto count_edges = [length](const std::uint8_t* a, const std::uint8_t* b,
                                    std::uint8_t* counts) {
    for (std::size_t i = 0; i < length; ++i) {
      const std::uint8_t step = std::max(a[i], b[i]) - std::min(a[i], b[i]);
      counts[i] += step >= least_step ? 1 : 0;
    }
  };
  for (int y = top; y < std::min(top + cell, image.height - reach); ++y) {
    const std::uint8_t* row = &image.pixels[y * stride];
    count_edges(row, row + std::size_t{3} * reach, across.data());
    count_edges(row, row + reach * stride, down.data());
  }
  std::vector<bool> marked;
  for (std::size_t left = 0; left < length; left += std::size_t{3} * cell) {
    const auto has_edges = [&](const std::vector<std::uint8_t>& counts) {
      int total = 0;
      for (std::size_t i = left; i < std::min(left + std::size_t{3} * cell, length); i += 3) {
        total += std::max({counts[i], counts[i + 1], counts[i + 2]});
      }
      return total >= least_edges;
    };
    marked.push_back(has_edges(across) && has_edges(down));
  }
  return marked;
}

bool is_near(const Box& box, Point point) {
  const Point offset = point - box.centre;
  return std::abs(dot(offset, box.along)) <= (box.length + cell) / 2 &&
         std::abs(dot(offset, box.down())) <= (box.height + cell) / 2;
}

std::int64_t area_of(Region region) {
  return std::int64_t{region.right - region.left} * (region.bottom - region.top);
}

/// Adds a region, and merges it with those that it overlaps, or that cost less to search with it
/// than in a run of their own.
void gather(std::vector<Region>& regions, Region added) {
  // The cost of a run, in pixels. It rises with their number, which bounds that number.
  const std::int64_t overhead = 2000 * (10 + std::ssize(regions));
  for (std::size_t i = regions.size(); i-- > 0;) {
    const Region other = regions[i];
    const Region both{std::min(added.left, other.left), std::min(added.top, other.top),
                      std::max(added.right, other.right), std::max(added.bottom, other.bottom)};
    const bool overlaps = added.left < other.right && other.left < added.right &&
                          added.top < other.bottom && other.top < added.bottom;
    if (!overlaps && area_of(both) > area_of(added) + area_of(other) + overhead) continue;
    added = both;
    regions.erase(regions.begin() + std::ptrdiff_t(i));
    i = regions.size();
  }
  regions.push_back(added);
}

}  // namespace

std::vector<Region> unexplained_detail(const Image& image, std::span<const Box> known) {
  std::vector<std::vector<bool>> marks((image.height + cell - 1) / cell);
  parallel_for(std::ssize(marks), [&](auto row) { marks[row] = marked_cells(image, row * cell); });
  constexpr int around = 3 * cell;
  std::vector<Region> found;
  for (int top = 0; top < image.height; top += cell) {
    std::vector<Box> nearby;
    std::ranges::copy_if(known, std::back_inserter(nearby), [top](const Box& box) {
      return overlap(box.extent({0, 1}), {float(top), float(top + cell)}) > -cell;
    });
    int left = -cell;
    for (const bool marked : marks[top / cell]) {
      left += cell;
      const Point centre{float(left) + cell / 2.0F, float(top) + cell / 2.0F};
      if (!marked || std::ranges::any_of(nearby, [&](auto& box) { return is_near(box, centre); })) {
        continue;
      }
      gather(found, {std::max(left - around, 0), std::max(top - around, 0),
                     std::min(left + cell + around, image.width),
                     std::min(top + cell + around, image.height)});
    }
  }
  return found;
}

}  // namespace shoal::ocr
