#include <algorithm>

#include "ops/common.h"

namespace shoal {

Array reshape(const Array& x, Shape shape) {
  const Shape asked = shape;
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    if (std::ranges::count(shape, -1) > 1)
      fail("reshape: more than one -1 in {}", to_string(asked));
    *free = 1;
    const std::int64_t rest = element_count(shape);
    if (rest == 0) fail("reshape: the -1 in {} could be any length", to_string(asked));
    *free = x.size() / rest;
  }
  if (element_count(shape) != x.size()) {
    fail("reshape: sizes differ: {} and {}", to_string(x.shape()), to_string(asked));
  }
  if (shape == x.shape()) return x;
  return Node::make(primitive::Reshape{}, x.dtype(), std::move(shape), {x});
}

Array transpose(const Array& x, const Axes& axes) {
  AxisOrder order = normalize_axes("transpose", axes, x.ndim());
  if (axes.empty()) {
    order = row_major_order(x.ndim());
    std::ranges::reverse(order);
  }
  if (std::ssize(order) != x.ndim()) {
    fail("transpose: {} axes were given for the shape {}", axes.size(), to_string(x.shape()));
  }
  if (std::ranges::is_sorted(order)) return x;
  Shape shape = permuted(x.shape(), order);
  return Node::make(primitive::Transpose{order}, x.dtype(), std::move(shape), {x});
}

Array swapaxes(const Array& x, int first, int second) {
  Axes axes = row_major_order(x.ndim());
  std::swap(axes[normalize_axis("swapaxes", first, x.ndim())],
            axes[normalize_axis("swapaxes", second, x.ndim())]);
  return transpose(x, axes);
}

Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  if (source.size() != destination.size()) {
    fail("moveaxis: {} axes cannot go to {} places", source.size(), destination.size());
  }
  const Axes moved = normalize_axes("moveaxis", source, x.ndim());
  Axes order(x.ndim(), -1);
  for (std::size_t at = 0; const int place : normalize_axes("moveaxis", destination, x.ndim()))
    order[place] = moved[at++];
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(moved, axis) == 0) *std::ranges::find(order, -1) = axis;
  }
  return transpose(x, order);
}

Array expand_dims(const Array& x, const Axes& axes) {
  Axes positions = normalize_axes("expand_dims", axes, x.ndim() + static_cast<int>(axes.size()));
  std::ranges::sort(positions);
  Shape shape = x.shape();
  for (const int position : positions) shape.insert(shape.begin() + position, 1);
  return reshape(x, std::move(shape));
}

Array squeeze(const Array& x, const Axes& axes) {
  Shape shape = x.shape();
  for (const int position : normalize_axes("squeeze", axes, x.ndim())) {
    if (shape[position] != 1) {
      fail("squeeze: axis {} of {} does not have length 1", position, to_string(x.shape()));
    }
    shape[position] = -1;
  }
  std::erase(shape, -1);
  return reshape(x, std::move(shape));
}

Array broadcast_to(const Array& x, const Shape& shape) {
  if (broadcast_shapes("broadcast_to", x.shape(), shape) != shape) {
    fail("broadcast_to: {} does not broadcast to {}", to_string(x.shape()), to_string(shape));
  }
  return shape == x.shape() ? x : Node::make(primitive::Broadcast{}, x.dtype(), shape, {x});
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  Shape shape;
  for (const Array& x : arrays) shape = broadcast_shapes("broadcast_arrays", shape, x.shape());
  std::vector<Array> results = arrays;
  for (Array& x : results) x = broadcast_to(x, shape);
  return results;
}

Array slice(const Array& x, int axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step) {
  axis = normalize_axis("slice", axis, x.ndim());
  if (step == 0) fail("slice: the step is zero");
  const std::int64_t length = x.shape(axis);
  step = std::clamp(step, -length - 1, length + 1);

  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + length;
  const auto place = [&](std::int64_t index) {
    return std::clamp(index < 0 ? index + length : index, low, high);
  };
  const std::int64_t first = start ? place(*start) : step > 0 ? low : high;
  const std::int64_t end = stop ? place(*stop) : step > 0 ? high : low;
  const std::int64_t distance = std::max<std::int64_t>(step > 0 ? end - first : first - end, 0);

  Shape shape = x.shape();
  shape[axis] = ceil_div(distance, std::abs(step));
  if (shape[axis] == length && step == 1) return x;
  return Node::make(primitive::Slice{axis, first, step}, x.dtype(), std::move(shape), {x});
}

Array flip(const Array& x, const std::optional<Axes>& axes) {
  Array result = x;
  for (const int axis :
       axes ? normalize_axes("flip", *axes, x.ndim()) : Axes(row_major_order(x.ndim()))) {
    result = slice(result, axis, {}, {}, -1);
  }
  return result;
}

Array diagonal(const Array& x, int first, int second, std::int64_t offset) {
  const Axes pair = normalize_axes("diagonal", {first, second}, x.ndim());
  offset = std::clamp(offset, -max_elements, max_elements);
  const Array last = slice(moveaxis(x, pair, {-2, -1}), offset < 0 ? -2 : -1, std::abs(offset), {});
  const std::int64_t rows = last.shape(-2);
  const std::int64_t columns = last.shape(-1);
  const Array flat = reshape(last, joined(shape_before(last, x.ndim() - 2), {rows * columns}));
  return slice(flat, -1, 0, std::min(rows, columns) * (columns + 1), columns + 1);
}

std::vector<Array> split(const Array& x, const Shape& cuts, int axis) {
  axis = normalize_axis("split", axis, x.ndim());
  std::vector<Array> pieces;
  std::int64_t start = 0;
  for (const std::int64_t stop : joined(cuts, {x.shape(axis)})) {
    pieces.push_back(slice(x, axis, std::exchange(start, stop), stop));
  }
  return pieces;
}

std::vector<Array> unstack(const Array& x, int axis) {
  axis = normalize_axis("unstack", axis, x.ndim());
  std::vector<Array> pieces;
  for (std::int64_t at = 0; at < x.shape(axis); ++at) pieces.push_back(nth(x, axis, at));
  return pieces;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  element_count(a);
  element_count(b);
  return broadcast_shapes("broadcast_shapes", a, b);
}

}  // namespace shoal
