#include "document/pdf/line_setting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Point;

/// The size of type for each line. Extractors group lines of equal size, and measure a gutter and
/// the space between lines in it. So a paragraph has one size, and most share the page's.
std::vector<float> type_sizes(std::span<const ocr::Line> lines) {
  std::map<int, std::vector<float>> by_block;
  std::vector<float> sizes;
  for (const ocr::Line& line : lines) {
    sizes.push_back(Box::of(line.box).height);
    by_block[line.block].push_back(sizes.back());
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
/// So text that spans columns gets a smaller size than the column that it touches.
void set_spanning_text_apart(std::span<const ocr::Line> lines, std::span<const Box> boxes,
                             std::span<float> sizes) {
  struct Block {
    ocr::Interval across;
    ocr::Interval down;
    float size;
  };
  const Point axis = ocr::main_axis(boxes);
  std::map<int, Block> blocks;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Block line{boxes[i].extent(axis), boxes[i].extent(ocr::turned(axis)), sizes[i]};
    Block& block = blocks.try_emplace(lines[i].block, line).first->second;
    block = {ocr::united(block.across, line.across), ocr::united(block.down, line.down), line.size};
  }
  const auto spans = [&](const Block& wide, const Block& column) {
    const auto under = [&](const Block& block) {
      return &block != &wide && ocr::overlap(block.across, wide.across) > 2 * wide.size;
    };
    const auto beside = [&](const Block& other) {
      return under(other) && ocr::overlap(other.across, column.across) < wide.size &&
             ocr::overlap(other.down, column.down) > 0;
    };
    return column.size == wide.size && under(column) &&
           ocr::overlap(column.down, wide.down) > -wide.size &&
           std::ranges::any_of(blocks | std::views::values, beside);
  };
  std::set<int> spanning;
  for (const auto& [number, wide] : blocks) {
    for (const Block& column : blocks | std::views::values) {
      if (spans(wide, column)) spanning.insert(number);
    }
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (spanning.contains(lines[i].block)) sizes[i] = std::max(std::floor(0.9F * sizes[i]), 1.0F);
  }
}

/// Extractors read across a gutter that is anywhere narrower than the type's size. This gives how
/// far each end of a line must draw back from the next column.
ocr::Interval gutter_insets(std::span<const ocr::Line> lines, std::span<const Box> boxes,
                            std::size_t index, float size) {
  const Box& own = boxes[index];
  ocr::Interval insets;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Box& box = boxes[i];
    const Point offset = box.centre - own.centre;
    const float gap = -ocr::overlap(own.extent(own.along), box.extent(own.along));
    // On a skewed page, long lines that are far apart may even overlap.
    const bool faces = box.length > 6 * size
                           ? gap > -std::min(1.5F * size, own.length / 2)
                           : gap > -size / 2 && std::abs(ocr::dot(offset, own.down())) < 2 * size;
    if (!faces || lines[i].block == lines[index].block) continue;
    float& inset = ocr::dot(offset, own.along) < 0 ? insets.low : insets.high;
    inset = std::max(inset, (1.15F * std::clamp(box.height, size, 1.5F * size) - gap) / 2);
  }
  return insets;
}

}  // namespace

std::vector<LineSetting> line_settings(std::span<const ocr::Line> lines,
                                       std::span<const Box> boxes) {
  if (lines.empty()) return {};
  std::vector<float> sizes = type_sizes(lines);
  set_spanning_text_apart(lines, boxes, sizes);
  std::vector<LineSetting> settings;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    settings.push_back({sizes[i], gutter_insets(lines, boxes, i, sizes[i])});
  }
  return settings;
}

}  // namespace shoal::document
