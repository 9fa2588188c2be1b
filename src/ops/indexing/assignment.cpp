// Assignment to slices.

#include <algorithm>

#include "ops/common.h"
#include "ops/elementwise.h"
#include "ops/indexing/scatter.h"

namespace shoal {
namespace {

/// The positions that a slice picks along one axis. They rise.
struct Stride {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step;

  [[nodiscard]] std::int64_t end() const { return first + (count - 1) * step + 1; }
};

/// Writes all the elements anew. The axes before `axis` are whole.
Array rebuilt(const Array& x, std::span<const Stride> strides, const Array& values, int axis) {
  if (values.shape() == x.shape()) return values;
  const Stride& stride = strides[axis];
  const Array spanned = slice(x, axis, stride.first, stride.end());
  Array middle = rebuilt(slice(spanned, axis, 0, {}, stride.step), strides, values, axis + 1);
  if (stride.step > 1) {
    const Array places = arange(0, spanned.shape(axis), 1, counting_type(x.shape(axis)));
    middle = where(along_axis(equal(remainder(places, stride.step), 0), axis, x.ndim()),
                   take(middle, floor_divide(places, stride.step), axis), spanned);
  }
  return concatenate({slice(x, axis, 0, stride.first), middle, slice(x, axis, stride.end(), {})},
                     axis);
}

/// Writes only `values`. The axes from the first to the last that is cut are taken as one.
Array overwritten(const Array& x, std::span<const Stride> strides, const Array& values) {
  int first = 0;
  int end = x.ndim();
  while (values.shape(first) == x.shape(first)) ++first;
  while (values.shape(end - 1) == x.shape(end - 1)) --end;

  Shape places{0};
  for (int axis = first; axis < end; ++axis) {
    const auto [start, count, step] = strides[axis];
    Shape longer;
    for (const std::int64_t place : places) {
      for (std::int64_t at = 0; at < count; ++at)
        longer.push_back(place * x.shape(axis) + start + at * step);
    }
    places = std::move(longer);
  }
  const auto joined_axes = [&](const Array& each) {
    return reshape(each, {span_size(x, 0, first), -1, span_size(x, end, x.ndim())});
  };
  const Array indices(places, {std::ssize(places)});
  return reshape(overwrite(joined_axes(x), indices, joined_axes(values), 1), x.shape());
}

}  // namespace

Array update_slice(const Array& x, const std::vector<Slice>& slices, const Array& values) {
  if (std::ssize(slices) > x.ndim()) {
    fail("assignment: {} slices are too many for {}", slices.size(), to_string(x.shape()));
  }
  if (is_integer(x.dtype()) && side_of_range(values, x.dtype()) != 0) {
    fail("assignment: {} does not fit in {}", values.item<double>(), name_of(x.dtype()));
  }
  Shape shape = x.shape();
  std::vector<Stride> strides;
  Axes backwards;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [start, stop, step] = axis < std::ssize(slices) ? slices[axis] : Slice{};
    const Array line = zeros({x.shape(axis)}, DType::boolean);
    const std::int64_t count = shape[axis] = slice(line, 0, start, stop, step).size();
    const std::int64_t distance = count > 1 ? std::abs(step) : 1;
    // The start lies as far from the end that it moves towards as a step of one would go.
    const std::int64_t reach = slice(line, 0, start, {}, step > 0 ? 1 : -1).size();
    strides.push_back(
        {step > 0 ? line.size() - reach : reach - 1 - (count - 1) * distance, count, distance});
    if (step < 0) backwards.push_back(axis);
  }
  if (broadcast_shapes("assignment", values.shape(), shape) != shape) {
    fail("assignment: the values {} do not fit {}", to_string(values.shape()), to_string(shape));
  }
  const Array rising = flip(full(shape, values, x.dtype()), backwards);
  if (rising.size() == 0) return x;
  const Array typed = astype(x, x.dtype());
  return can_overwrite(x.dtype()) && is_small_part(rising, x) ? overwritten(typed, strides, rising)
                                                              : rebuilt(typed, strides, rising, 0);
}

}  // namespace shoal
