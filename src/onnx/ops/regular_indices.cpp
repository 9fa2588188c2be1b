#include "onnx/ops/regular_indices.h"

#include "onnx/ops/operators.h"
#include "ops/common.h"

namespace shoal::onnx {
namespace {

/// Evenly spaced rows of an array whose indexed axes are taken as one.
struct Progression {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  Shape table;   ///< the array's shape as rows
  Shape picked;  ///< the shape of what the indices name
};

/// Indices that are negative or out of range are left to the general form.
std::optional<Progression> progression_of(const Array& x, const Array& indices) {
  if (!is_constant(indices) || indices.dtype() != DType::i64 || indices.ndim() == 0 ||
      indices.size() == 0 || indices.shape(-1) > x.ndim()) {
    return std::nullopt;
  }
  const auto axes = static_cast<int>(indices.shape(-1));
  const Shape& lengths = x.shape();
  const std::span<const std::int64_t> all = indices.values<std::int64_t>();
  Progression rows;
  for (auto index = all.begin(); index != all.end(); ++rows.count) {
    std::int64_t row = 0;
    for (int axis = 0; axis < axes; ++axis, ++index) {
      if (*index < 0 || *index >= lengths[axis]) return std::nullopt;
      row = row * lengths[axis] + *index;
    }
    if (rows.count == 0) rows.first = row;
    if (rows.count == 1) rows.step = row - rows.first;
    if (row != rows.first + rows.count * rows.step) return std::nullopt;
  }
  rows.table = joined({span_size(x, 0, axes)}, shape_from(x, axes));
  rows.picked = joined(shape_before(indices, indices.ndim() - 1), shape_from(x, axes));
  return rows;
}

}  // namespace

std::optional<Array> gather_regular(const Array& x, const Array& indices) {
  const std::optional<Progression> rows = progression_of(x, indices);
  if (!rows || rows->step != 1) return std::nullopt;
  return reshape(slice(reshape(x, rows->table), 0, rows->first, rows->first + rows->count),
                 rows->picked);
}

std::optional<Array> scatter_regular(const Array& x, const Array& indices, const Array& updates) {
  const std::optional<Progression> rows = progression_of(x, indices);
  // One row is better updated in place.
  if (!rows || rows->count == 1 || updates.shape() != rows->picked ||
      updates.dtype() != x.dtype()) {
    return std::nullopt;
  }
  if (rows->step == 1) {
    const Array table = reshape(x, rows->table);
    Shape middle = rows->table;
    middle[0] = rows->count;
    if (middle == rows->table) return reshape(updates, x.shape());
    return reshape(concatenate({slice(table, 0, 0, rows->first), reshape(updates, middle),
                                slice(table, 0, rows->first + rows->count, rows->table[0])},
                               0),
                   x.shape());
  }
  const std::int64_t width = x.shape(-1);
  if (indices.shape(-1) != x.ndim() || rows->step != width || rows->count * width != x.size()) {
    return std::nullopt;
  }
  Shape column = x.shape();
  column.back() = 1;
  return where(equal(arange(0, width), rows->first), reshape(updates, column), x);
}

}  // namespace shoal::onnx
