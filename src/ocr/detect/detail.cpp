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

}  // namespace

Region unexplained_detail(const Image& image, std::span<const Box> known) {
  std::vector<std::vector<bool>> marks((image.height + cell - 1) / cell);
  parallel_for(std::ssize(marks), [&](auto row) { marks[row] = marked_cells(image, row * cell); });
  Region found{image.width, image.height, 0, 0};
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
      found = {std::min(found.left, left), std::min(found.top, top),
               std::max(found.right, left + cell), top + cell};
    }
  }
  if (found.empty()) return {};
  constexpr int around = 3 * cell;
  return {std::max(found.left - around, 0), std::max(found.top - around, 0),
          std::min(found.right + around, image.width),
          std::min(found.bottom + around, image.height)};
}

}  // namespace shoal::ocr
