// Sorting and searching.

#include <shoal/indexing.h>

#include <bit>

#include "ops/common.h"
#include "ops/complex.h"

namespace shoal {
namespace {

/// Where each row starts among all the elements, shaped to broadcast against it.
Array row_starts(const Array& x) {
  return reshape(arange(0, x.size(), x.shape(-1), counting_type(x.size())),
                 joined(shape_before(x, x.ndim() - 1), {1}));
}

std::pair<Array, Array> first_in_order(std::string_view function, const Array& x, int axis,
                                       std::optional<std::int64_t> count, bool descending) {
  axis = normalize_axis(function, axis, x.ndim());
  if (is_complex(x.dtype())) refuse_complex(function);
  const std::int64_t length = x.shape(axis);
  if (counting_type(length) != DType::i32) {
    unsupported("{}: an axis of {} is past the limit of 2^31 - 1", function, length);
  }
  if (count && (*count < 0 || *count > length)) {
    fail("{}: cannot pick {} along axis {} of {}", function, *count, axis, to_string(x.shape()));
  }
  const Array kept = slice(x, axis, 0, count);
  if (kept.size() == 0) return {kept, zeros(kept.shape(), DType::i64)};

  const Array rows = swapaxes(x, axis, -1);
  const Array order =
      Node::make(primitive::Sort{descending}, DType::i32, swapaxes(kept, axis, -1).shape(),
                 {astype(rows, wide_type(x.dtype()))});
  const Array values = Node::make(primitive::Take{.axis = 0, .in_range = true}, rows.dtype(),
                                  order.shape(), {reshape(rows, {-1}), order + row_starts(rows)});
  return {swapaxes(values, axis, -1), astype(swapaxes(order, axis, -1), DType::i64)};
}

Array sorts_before(const Array& a, const Array& b) {
  if (!is_float(common_type({a, b}))) return less(a, b);
  return where(isnan(b), logical_not(isnan(a)), less(a, b));
}

}  // namespace

Array sort(const Array& x, int axis) { return first_in_order("sort", x, axis, {}, false).first; }

Array argsort(const Array& x, int axis) {
  return first_in_order("argsort", x, axis, {}, false).second;
}

std::pair<Array, Array> top_k(const Array& x, std::int64_t count, int axis, bool largest) {
  return first_in_order("top_k", x, axis, count, largest);
}

/// A binary search of all the values together, which settles one bit of each count at a time.
Array searchsorted(const Array& sorted, const Array& values, Side side) {
  const int batch = sorted.ndim() - 1;
  if (batch < 0 || (batch > 0 && (values.ndim() != sorted.ndim() ||
                                  shape_before(values, batch) != shape_before(sorted, batch)))) {
    fail("searchsorted: cannot search {} for {}", to_string(sorted.shape()),
         to_string(values.shape()));
  }
  if (sorted.size() == 0) return zeros(values.shape(), DType::i64);
  const std::int64_t length = sorted.shape(-1);
  const Array flat = reshape(sorted, {-1});
  const Array before_row = batch == 0 ? Array(-1) : row_starts(sorted) - 1;
  Array count = zeros(values.shape(), counting_type(2 * sorted.size()));
  for (auto step = std::bit_floor<std::uint64_t>(length); step > 0; step /= 2) {
    const Array tried = minimum(count + step, length);
    const Array last = take(flat, tried + before_row, 0);
    count = side == Side::left ? where(sorts_before(last, values), tried, count)
                               : where(sorts_before(values, last), count, tried);
  }
  return astype(count, DType::i64);
}

}  // namespace shoal
