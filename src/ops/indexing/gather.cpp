// Indexing along several axes at once, as `take` and `scatter` along a flattened one.

#include "ops/indexing/gather.h"

#include "ops/common.h"

namespace shoal {
namespace {

/// `indices` into an axis of `length`, times `stride`. Looking them up in a table leaves negative
/// and out-of-range indices to `take`.
Array offsets_of(const Array& indices, std::int64_t length, std::int64_t stride, DType dtype) {
  return take(arange(0, length, 1, dtype) * stride, indices, 0);
}

/// The batch axes and the indexed ones, as a single axis of rows.
struct Rows {
  Array table;
  Array picked;
};

Rows rows_of(std::string_view function, const Array& x, const Array& indices, int batch) {
  require_integers(function, indices);
  if (batch < 0 || batch >= indices.ndim() || indices.shape(-1) > x.ndim() - batch ||
      shape_before(x, batch) != shape_before(indices, batch)) {
    fail("{}: the indices {} do not fit {} with {} batch axes", function,
         to_string(indices.shape()), to_string(x.shape()), batch);
  }
  const int indexed = batch + static_cast<int>(indices.shape(-1));
  const std::int64_t count = span_size(x, 0, indexed);
  const DType dtype = counting_type(count);
  const Array origin = zeros(shape_before(indices, indices.ndim() - 1), dtype);
  Array rows = origin;
  for (int axis = 0; axis < indexed; ++axis) {
    const std::int64_t stride = span_size(x, axis + 1, indexed);
    rows = rows + (axis < batch
                       ? positions(origin, axis, dtype) * stride
                       : offsets_of(nth(indices, -1, axis - batch), x.shape(axis), stride, dtype));
  }
  return {reshape(x, joined({count}, shape_from(x, indexed))), rows};
}

}  // namespace

Array places_along(std::string_view function, const Array& x, const Array& indices, int axis,
                   bool broadcasts) {
  axis = normalize_axis(function, axis, x.ndim());
  require_integers(function, indices);
  const auto fits = [&](int other) {
    const std::int64_t given = indices.shape(other);
    const std::int64_t length = x.shape(other);
    return broadcasts ? given == length || given == 1 || length == 1 : given <= length;
  };
  for (int other = 0; other < x.ndim(); ++other) {
    if (indices.ndim() != x.ndim() || (other != axis && !fits(other))) {
      fail("{}: the indices {} do not fit {}", function, to_string(indices.shape()),
           to_string(x.shape()));
    }
  }
  const DType dtype = counting_type(x.size());
  const auto stride = [&](int each) { return span_size(x, each + 1, x.ndim()); };
  Array places = offsets_of(indices, x.shape(axis), stride(axis), dtype);
  for (int other = 0; other < x.ndim(); ++other) {
    if (other != axis && x.shape(other) != 1) {
      places = places + positions(broadcasts ? x : indices, other, dtype) * stride(other);
    }
  }
  return places;
}

Array take_along_axis(const Array& x, const Array& indices, int axis) {
  return take(reshape(x, {x.size()}), places_along("take_along_axis", x, indices, axis, true), 0);
}

Array put_along_axis(const Array& x, const Array& indices, const Array& updates, int axis,
                     Combine combine) {
  const Array places = places_along("put_along_axis", x, indices, axis, true);
  return reshape(scatter(reshape(x, {x.size()}), places, updates, 0, combine), x.shape());
}

Array gather_nd(const Array& x, const Array& indices, int batch_axes) {
  const Rows rows = rows_of("gather_nd", x, indices, batch_axes);
  return take(rows.table, rows.picked, 0);
}

Array scatter_nd(const Array& x, const Array& indices, const Array& updates, Combine combine) {
  const Rows rows = rows_of("scatter_nd", x, indices, 0);
  return reshape(scatter(rows.table, rows.picked, updates, 0, combine), x.shape());
}

Array sparse_to_dense(const Array& indices, const Array& values, const Shape& shape,
                      const Array& fill) {
  return scatter_nd(full(shape, fill, common_type({values, fill})), indices, values);
}

Array one_hot(const Array& indices, std::int64_t classes, DType dtype) {
  require_integers("one_hot", indices);
  if (classes < 0) fail("one_hot: there cannot be {} classes", classes);
  return astype(equal(expand_dims(indices, {-1}), arange(0, classes, 1, counting_type(classes))),
                dtype);
}

}  // namespace shoal
