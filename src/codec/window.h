#pragma once

#include "codec/format/directory.h"
#include "codec/format/record.h"

namespace shoal::codec {

/// A selection on the codec's four axes: `extent` cells, 2^level apart, from `origin`.
struct Window {
  Extent origin;
  Extent extent;
  int level = 0;

  /// The window's own coordinates of the cells that it has in `box`.
  [[nodiscard]] Box part_in(const Box& box) const {
    Box part{};
    for (int axis = 0; axis < axes; ++axis) {
      const auto from = [&](std::int64_t cell) {
        return std::min(ceil_div(std::max<std::int64_t>(cell - origin[axis], 0), 1LL << level),
                        extent[axis]);
      };
      part.origin[axis] = from(box.origin[axis]);
      part.extent[axis] = from(box.origin[axis] + box.extent[axis]) - part.origin[axis];
    }
    return part;
  }
};

/// The first cell and the length of the result, along each of the array's axes.
std::pair<Shape, Shape> resolve(const Shape& shape, const Selection& selection);
Window window_of(const Shape& shape, const Selection& selection);

/// The indices of those that hold any of its cells, in the stream's order.
std::vector<std::int64_t> bricks_in(const Bricks& bricks, const Window& window);

/// A brick that a window needs, checked and ready to decode.
struct Wanted {
  Box box;
  Record record;
};

/// In the stream's order.
std::vector<Wanted> wanted_bricks(std::span<const std::byte> stream, const Directory& directory,
                                  const Window& window);

}  // namespace shoal::codec
