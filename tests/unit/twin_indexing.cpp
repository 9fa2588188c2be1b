// References for the functions that only move values.

#include <algorithm>
#include <numeric>

#include "twin.h"

namespace shoal::test {
namespace {

void copy_element(Twin& result, const Twin& x, const Shape& index) {
  const std::int64_t offset = offset_of(index, x.shape);
  result.values.push_back(x.values.at(offset));
  result.errors.push_back(x.errors.at(offset));
}

/// `source` turns an index of the result into one of `x`.
Twin rearranged(const Array& array, const Shape& shape, const Twin& x,
                const std::function<Shape(Shape)>& source) {
  Twin result{array, shape, x.dtype};
  for_each_index(shape, [&](const Shape& index) { copy_element(result, x, source(index)); });
  return result;
}

std::int64_t folded(std::int64_t position, std::int64_t length, PadMode mode) {
  while (position < 0 || position >= length) {
    if (mode == PadMode::edge || length == 1) return position < 0 ? 0 : length - 1;
    if (mode == PadMode::wrap) position += position < 0 ? length : -length;
    if (mode == PadMode::reflect) position = position < 0 ? -position : 2 * length - 2 - position;
    if (mode == PadMode::symmetric) position = (position < 0 ? 0 : 2 * length) - 1 - position;
  }
  return position;
}

}  // namespace

Twin reshape(const Twin& x, const Shape& shape) {
  return {shoal::reshape(x.array, shape), shape, x.dtype, x.values, x.errors};
}

Twin transpose(const Twin& x, const Axes& axes) {
  Shape shape;
  for (const int axis : axes) shape.push_back(x.shape[axis]);
  return rearranged(shoal::transpose(x.array, axes), shape, x, [&](const Shape& index) {
    Shape source(index.size());
    for (std::size_t i = 0; i < axes.size(); ++i) source[axes[i]] = index[i];
    return source;
  });
}

Twin broadcast_to(const Twin& x, const Shape& shape) {
  return rearranged(shoal::broadcast_to(x.array, shape), shape, x, std::identity());
}

Twin stride(const Twin& x, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  Shape shape = x.shape;
  shape[axis] = count;
  const std::int64_t end = first + count * step;
  const Array view = slice(x.array, axis, first, end < 0 ? std::nullopt : std::optional(end), step);
  return rearranged(view, shape, x, [&](Shape index) {
    index[axis] = first + index[axis] * step;
    return index;
  });
}

Twin concatenate(const std::vector<Twin>& parts, int axis) {
  std::vector<Array> arrays;
  Shape shape = parts.front().shape;
  DType dtype = parts.front().dtype;
  shape[axis] = 0;
  for (const Twin& part : parts) {
    arrays.push_back(part.array);
    shape[axis] += part.shape[axis];
    dtype = promoted(dtype, part.dtype);
  }
  Twin result{shoal::concatenate(arrays, axis), shape, dtype};
  for_each_index(shape, [&](Shape index) {
    auto part = parts.begin();
    for (; index[axis] >= part->shape[axis]; ++part) index[axis] -= part->shape[axis];
    copy_element(result, *part, index);
  });
  return result;
}

Twin take(const Twin& x, const Twin& indices, int axis) {
  Shape shape = x.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin(), indices.shape.end());
  return rearranged(shoal::take(x.array, indices.array, axis), shape, x, [&](Shape index) {
    const auto first = index.begin() + axis;
    const auto last = first + std::ssize(indices.shape);
    const auto picked =
        static_cast<std::int64_t>(indices.values[offset_of(Shape(first, last), indices.shape)]);
    index.insert(index.erase(first, last), picked < 0 ? picked + x.shape[axis] : picked);
    return index;
  });
}

Twin pad(const Twin& x, const Shape& before, const Shape& after, PadMode mode, double value) {
  Shape shape = x.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] += before[axis] + after[axis];
  Twin result{shoal::pad(x.array, before, after, mode, value), shape, x.dtype};
  for_each_index(shape, [&](Shape index) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      index[axis] -= before[axis];
      if (index[axis] >= 0 && index[axis] < x.shape[axis]) continue;
      if (mode == PadMode::constant) return result.push(value, 0);
      index[axis] = folded(index[axis], x.shape[axis], mode);
    }
    copy_element(result, x, index);
  });
  return result;
}

std::vector<Twin> sample_views(const Shape& shape, DType dtype) {
  const int last = static_cast<int>(shape.size()) - 1;
  const auto resized = [&](int axis, std::int64_t length) {
    Shape other = shape;
    other[axis] = length;
    return sample(other, dtype);
  };
  Axes backwards(shape.size());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  Twin reversed = sample(shape, dtype);
  for (const int axis : backwards)
    reversed = stride(reversed, axis, shape[axis] - 1, shape[axis], -1);
  return {sample(shape, dtype),
          transpose(sample(Shape(shape.rbegin(), shape.rend()), dtype), backwards),
          reversed,
          stride(resized(0, shape[0] + 1), 0, 1, shape[0]),
          stride(resized(last, shape[last] + 3), last, 1, shape[last]),
          stride(resized(last, 2 * shape[last] + 1), last, 1, shape[last], 2),
          broadcast_to(resized(0, 1), shape),
          broadcast_to(resized(last, 1), shape)};
}

}  // namespace shoal::test
