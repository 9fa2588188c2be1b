#include "codec/format/bricks.h"

#include <algorithm>
#include <cmath>

namespace shoal::codec {

Extent coordinates_of(std::int64_t position, const Extent& extent) {
  Extent at{};
  for (int axis = last_axis; axis >= 0; --axis) {
    at[axis] = position % extent[axis];
    position /= extent[axis];
  }
  return at;
}

Extent on_four_axes(const Shape& shape, const Shape& values, std::int64_t padding) {
  Extent result{padding, padding, padding, padding};
  int next = last_axis;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1) result[next--] = values[axis];
  }
  return result;
}

Bricks::Bricks(const Shape& shape, const Shape& brick_shape)
    : array(on_four_axes(shape, shape, 1)), brick(on_four_axes(shape, brick_shape, 1)) {
  for (int axis = 0; axis < axes; ++axis) across[axis] = ceil_div(array[axis], brick[axis]);
}

Box Bricks::box(std::int64_t index) const {
  Box result{coordinates_of(index, across), {}};
  for (int axis = 0; axis < axes; ++axis) {
    result.origin[axis] *= brick[axis];
    result.extent[axis] = std::min(brick[axis], array[axis] - result.origin[axis]);
  }
  return result;
}

Shape choose_brick(const Shape& shape, std::int64_t cells) {
  // A row is coded by one lane, and so by one thread of a GPU. But no more lanes can work at once
  // than a band's row has cells, and a wavelet halves the rows several times.
  constexpr double longest_row = 32768;
  constexpr double shortest_row = 128;

  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) order.push_back(axis);
  }
  Shape brick(shape.size(), 1);
  if (order.empty()) return brick;
  const std::size_t row_axis = order.back();
  const double row = std::min(static_cast<double>(shape[row_axis]), shortest_row);

  // Short axes come first, and leave what they cannot use to the others.
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return shape[a] < shape[b]; });
  auto room = static_cast<double>(cells);
  auto left = static_cast<double>(order.size());
  for (const std::size_t axis : order) {
    double edge = std::min(std::pow(room, 1 / left), longest_row);
    if (axis == row_axis) {
      edge = std::max(edge, std::min(row, 1.25 * room));
    } else if (brick[row_axis] == 1) {
      edge = std::min(edge, std::pow(room / row, 1 / (left - 1)));
    }
    const std::int64_t pieces =
        std::max<std::int64_t>(1, std::llround(static_cast<double>(shape[axis]) / edge));
    // An even length splits into equal bands.
    brick[axis] = std::min(shape[axis], round_up(ceil_div(shape[axis], pieces), 2));
    room /= static_cast<double>(brick[axis]);
    --left;
  }
  return brick;
}

}  // namespace shoal::codec
