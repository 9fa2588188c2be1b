#include "ocr/layout/reading_order.h"

#include <cmath>

#include "ocr/layout/blocks.h"
#include "ocr/layout/columns.h"
#include "ocr/text/bidi.h"

namespace shoal::ocr {
namespace {

void append_blocks(std::vector<Item> pieces, std::vector<Placed>& order) {
  std::vector<Item> items = join_pieces(std::move(pieces));
  const std::vector<Stack> stacks = stacks_of(items);
  Placed next = order.empty() ? Placed() : Placed{0, order.back().block + 1, order.back().row + 1};
  for (const Items& region : regions_of(stacks)) {
    for (const Block& block : blocks_of(region)) {
      for (const std::vector<Cell>& row : block) {
        for (const Cell& cell : row) {
          for (const Item* item : cell.items) {
            for (const std::size_t index : item->lines) {
              order.push_back({index, next.block, next.row, cell.column});
            }
          }
        }
        ++next.row;
      }
      ++next.block;
    }
  }
}

}  // namespace

std::vector<Placed> reading_order(std::span<const Found> lines, Point along) {
  int leftward = 0;
  for (const Found& line : lines) leftward += right_to_left_excess(line.text);

  // Long lines that run up or down the page, as in a margin, are read after the rest.
  const std::array<Point, 3> directions{along, turned(along) * -1, turned(along)};
  std::array<std::vector<Item>, 3> groups;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Box& box = lines[i].box;
    const float downward = dot(box.along, turned(along));
    const bool crosswise = std::abs(downward) > 0.8F && box.length > 6 * box.height;
    const int group = !crosswise ? 0 : downward < 0 ? 1 : 2;
    groups[group].push_back(place(lines[i], i, directions[group], leftward > 0));
  }
  std::vector<Placed> order;
  for (std::vector<Item>& group : groups) append_blocks(std::move(group), order);
  return order;
}

}  // namespace shoal::ocr
