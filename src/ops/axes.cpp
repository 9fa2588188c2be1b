#include "ops/axes.h"

#include <limits>

#include "base/layout.h"

namespace shoal {

std::int64_t span_size(const Array& x, int first, int last) {
  return element_count(Shape(x.shape().begin() + first, x.shape().begin() + last));
}

Shape shape_from(const Array& x, int first) { return {x.shape().begin() + first, x.shape().end()}; }
Shape shape_before(const Array& x, int last) {
  return {x.shape().begin(), x.shape().begin() + last};
}

Shape joined(Shape head, const Shape& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

Array nth(const Array& x, int axis, std::int64_t index) {
  return squeeze(slice(x, axis, index, index + 1), {axis});
}

Array along_axis(const Array& vector, int axis, int rank) {
  Shape shape(rank - axis, 1);
  shape[0] = vector.size();
  return reshape(vector, std::move(shape));
}

Array positions(const Array& x, int axis, DType dtype) {
  return along_axis(arange(0, x.shape(axis), 1, dtype), axis, x.ndim());
}

DType counting_type(std::int64_t size) {
  return size <= std::numeric_limits<std::int32_t>::max() ? DType::i32 : DType::i64;
}

Array pad_along(const Array& x, int axis, std::int64_t before, std::int64_t after, PadMode mode,
                const Array& value) {
  axis = normalize_axis("pad", axis, x.ndim());
  Shape befores(x.ndim());
  Shape afters(x.ndim());
  befores[axis] = before;
  afters[axis] = after;
  return pad(x, befores, afters, mode, value);
}

Array move_axis(const Array& x, int axis, int target) {
  axis = normalize_axis("transpose", axis, x.ndim());
  Axes order = row_major_order(x.ndim());
  order.erase(order.begin() + axis);
  order.insert(order.begin() + normalize_axis("transpose", target, x.ndim()), axis);
  return transpose(x, order);
}

}  // namespace shoal
