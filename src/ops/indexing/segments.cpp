// Counts and sums by id.

#include <algorithm>

#include "ops/common.h"
#include "ops/indexing/scatter.h"

namespace shoal {
namespace {

/// Ids from 0 to under `count` stay, and all others become `count`.
Array spare_if_outside(std::string_view function, const Array& ids, std::int64_t count) {
  require_integers(function, ids);
  if (count < 0 || count > max_elements) fail("{}: the length cannot be {}", function, count);
  const Array wide = astype(ids, promote(index_type(ids.dtype()), counting_type(count)));
  return where(less(wide, 0), count, minimum(wide, count));
}

std::int64_t length_to_count(const Array& x) {
  require_integers("bincount", x);
  if (x.size() == 0) return 0;
  const Shape ends = stack({min(x), max(x)}).to_vector<std::int64_t>();
  if (ends[0] < 0) fail("bincount: {} is negative", ends[0]);
  return std::min(ends[1], max_elements) + 1;
}

}  // namespace

Array segment_sum(const Array& x, const Array& ids, std::int64_t count) {
  if (ids.ndim() > x.ndim() || shape_before(x, ids.ndim()) != ids.shape()) {
    fail("segment_sum: the ids {} do not fit {}", to_string(ids.shape()), to_string(x.shape()));
  }
  const Array terms = promoted(x, accumulator_type(x.dtype(), ids.size()));
  const Array sums = scatter_sum(terms, spare_if_outside("segment_sum", ids, count), 0, count + 1);
  return astype(slice(sums, 0, 0, count), total_type(x.dtype()));
}

Array segment_mean(const Array& x, const Array& ids, std::int64_t count) {
  const DType dtype = common_float_type({x});
  const Array sums = segment_sum(promoted(x, wide_type(dtype)), ids, count);
  const Array members = segment_sum(ones(ids.shape(), DType::boolean), ids, count);
  return promoted(sums / along_axis(maximum(members, 1), 0, sums.ndim()), dtype);
}

Array sparse_segment_sum(const Array& x, const Array& rows, const Array& ids, std::int64_t count) {
  return segment_sum(take(x, rows, 0), ids, count);
}

Array sparse_segment_mean(const Array& x, const Array& rows, const Array& ids, std::int64_t count) {
  return segment_mean(take(x, rows, 0), ids, count);
}

Array bincount(const Array& x, const std::optional<Array>& weights,
               std::optional<std::int64_t> length, std::int64_t minlength) {
  if (x.ndim() == 0 || (weights && weights->shape() != x.shape())) {
    fail("bincount: {} needs an axis, and any weights the same shape", to_string(x.shape()));
  }
  if (minlength < 0) fail("bincount: minlength cannot be {}", minlength);
  const std::int64_t bins = length ? *length : std::max(length_to_count(x), minlength);
  const Array own = spare_if_outside("bincount", x, bins);
  const Shape rows = shape_before(x, x.ndim() - 1);
  const Shape padded = joined(rows, {bins + 1});
  const std::int64_t total = element_count(padded);
  const Array firsts = reshape(arange(0, total, bins + 1, counting_type(total)), joined(rows, {1}));
  const Array terms = weights ? promoted(*weights, accumulator_type(weights->dtype(), x.shape(-1)))
                              : ones(x.shape(), counting_type(x.size()));
  const Array sums = reshape(scatter_sum(terms, own + firsts, 0, total), padded);
  return astype(slice(sums, -1, 0, bins), weights ? total_type(weights->dtype()) : DType::i64);
}

}  // namespace shoal
