#pragma once

// Gathering, scattering, sorting and counting. As for `take`, an index may count from the end, and
// one out of range throws when the result is computed or read. Positions are returned as i64.

#include <shoal/ops.h>

#pragma GCC visibility push(default)
namespace shoal {

/// `indices` has the rank of `x`, and broadcasts against it off `axis`.
Array take_along_axis(const Array& x, const Array& indices, int axis);

/// The last axis of `indices` holds positions along the first axes of `x`. Both arrays may start
/// with the same `batch_axes`.
Array gather_nd(const Array& x, const Array& indices, int batch_axes = 0);

/// How an update meets what is there. Of several that replace one element, the last stays. A GPU
/// adds and multiplies them in no fixed order.
enum class Combine : std::uint8_t { replace, add, multiply, maximum, minimum };

/// `x` with `updates` where `take`, `take_along_axis` or `gather_nd` would pick them.
Array scatter(const Array& x, const Array& indices, const Array& updates, int axis,
              Combine combine = Combine::replace);
Array put_along_axis(const Array& x, const Array& indices, const Array& updates, int axis,
                     Combine combine = Combine::replace);
Array scatter_nd(const Array& x, const Array& indices, const Array& updates,
                 Combine combine = Combine::replace);

/// Python's `start:stop:step`.
struct Slice {
  std::optional<std::int64_t> start = {};
  std::optional<std::int64_t> stop = {};
  std::int64_t step = 1;
};

/// `x` as after `x[slices] = values`, with a slice for each of its first axes. The values are
/// broadcast, and converted to the type of `x`.
Array update_slice(const Array& x, const std::vector<Slice>& slices, const Array& values);

/// `scatter_nd` into an array of `shape` that is full of `fill`.
Array sparse_to_dense(const Array& indices, const Array& values, const Shape& shape,
                      const Array& fill = 0);

/// A new last axis of `classes`, with a 1 at each index. One that is negative or too large gives
/// only zeros.
Array one_hot(const Array& indices, std::int64_t classes, DType dtype = DType::f32);

// Sorting is stable, and NaN counts as larger than any number.

Array sort(const Array& x, int axis = -1);
Array argsort(const Array& x, int axis = -1);
/// The `count` largest values, or smallest, in order; and their positions.
std::pair<Array, Array> top_k(const Array& x, std::int64_t count, int axis = -1,
                              bool largest = true);

enum class Side : std::uint8_t { left, right };
/// Where each of `values` would go in the vector `sorted`. If that has leading axes too, `values`
/// starts with the same, and each row is searched in its own.
Array searchsorted(const Array& sorted, const Array& values, Side side = Side::left);

/// Whether each element of `x` equals any of `values`.
Array isin(const Array& x, const Array& values);

// The sizes of the next two results depend on the values, so they wait for those.

/// For each axis, the positions of the elements that are not zero, in row-major order.
std::vector<Array> nonzero(const Array& x);

struct Unique {
  /// Sorted, a complex number by its real part first. Each NaN counts as a value of its own.
  Array values;
  /// Where each first occurs in row-major order.
  Array indices;
  /// For each element, the position of its value.
  Array inverse;
  Array counts;
};
Unique unique(const Array& x);

/// How often each integer from 0 to under `length` occurs along the last axis, or the sum of its
/// `weights`. Others are left out. Without a length, it waits for the largest, and refuses
/// negatives. It then gives at least `minlength` counts.
Array bincount(const Array& x, const std::optional<Array>& weights = {},
               std::optional<std::int64_t> length = {}, std::int64_t minlength = 0);

/// For each of `count` segments, the sum or mean of the rows of `x` that have its id, or 0 if none
/// has. `ids` is shaped like the first axes of `x`, in any order; other ids are left out.
Array segment_sum(const Array& x, const Array& ids, std::int64_t count);
Array segment_mean(const Array& x, const Array& ids, std::int64_t count);
/// The same, of `take(x, rows, 0)`.
Array sparse_segment_sum(const Array& x, const Array& rows, const Array& ids, std::int64_t count);
Array sparse_segment_mean(const Array& x, const Array& rows, const Array& ids, std::int64_t count);

}  // namespace shoal
#pragma GCC visibility pop
