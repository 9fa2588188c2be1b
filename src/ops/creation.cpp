#include <algorithm>
#include <cmath>

#include "graph/compiled.h"
#include "ops/common.h"
#include "ops/tabulate.h"

namespace shoal {
namespace {

/// For the last two axes of `shape`, `compare(column, row + k)`.
Array compare_with_diagonal(std::string_view function, const Shape& shape,
                            Array (*compare)(const Array&, const Array&), std::int64_t k) {
  if (shape.size() < 2) fail("{}: needs a matrix, not {}", function, to_string(shape));
  const std::int64_t rows = shape[shape.size() - 2];
  const std::int64_t columns = shape.back();
  element_count({rows, columns});
  k = std::clamp(k, -rows, columns);
  const DType counter = counting_type(rows + columns);
  return compare(arange(0, columns, 1, counter), expand_dims(arange(k, k + rows, 1, counter), {1}));
}

}  // namespace

Array full(const Shape& shape, const Array& value, DType dtype) {
  return broadcast_to(astype(value, dtype), shape);
}

Array zeros(const Shape& shape, DType dtype) { return full(shape, 0, dtype); }
Array ones(const Shape& shape, DType dtype) { return full(shape, 1, dtype); }
Array zeros_like(const Array& x) { return zeros(x.shape(), x.dtype()); }
Array ones_like(const Array& x) { return ones(x.shape(), x.dtype()); }

Array arange(std::int64_t start, std::int64_t stop, std::int64_t step, DType dtype) {
  if (step == 0) fail("arange: the step is zero");
  // Unsigned, because the distance between two i64 values may not fit in one.
  const auto first = static_cast<std::uint64_t>(start);
  const auto end = static_cast<std::uint64_t>(stop);
  const auto increment = static_cast<std::uint64_t>(step);
  std::uint64_t count = 0;
  if (step > 0 && stop > start) count = (end - first - 1) / increment + 1;
  if (step < 0 && stop < start) count = (first - end - 1) / (0 - increment) + 1;
  if (count > max_elements) fail("arange: {} values are past the limit of 2^40", count);

  const auto fill = [=](void* data) {
    for (std::uint64_t index = 0; index < count; ++index) {
      static_cast<std::uint64_t*>(data)[index] = first + index * increment;
    }
  };
  return astype(deferred_constant({static_cast<std::int64_t>(count)}, DType::i64, fill), dtype);
}

Array detail::float_range(double start, double stop, double step, DType dtype) {
  if (step == 0) fail("arange: the step is zero");
  const double steps = (stop - start) / step;
  if (std::isnan(steps) || steps > max_elements) {
    fail("arange: the steps of {} from {} to {} cannot be counted", step, start, stop);
  }
  // The quotient may vanish although the start comes before the stop.
  if (start == stop || (start < stop) != (step > 0)) return zeros({0}, dtype);
  const auto count = static_cast<std::int64_t>(std::max(std::ceil(steps), 1.0));
  const auto value_at = [=](std::int64_t at) {
    return at == 0 ? start : start + static_cast<double>(at) * step;
  };
  return astype(tabulate("arange", count, DType::f64, value_at), dtype);
}

Array linspace(double start, double stop, std::int64_t count, DType dtype, bool endpoint) {
  if (count == 0) return zeros({0}, dtype);
  const auto steps = static_cast<double>(endpoint && count > 1 ? count - 1 : count);
  const double step = (stop - start) / steps;
  const Array values = tabulate("linspace", count, DType::f64, [=](std::int64_t at) {
    const auto taken = static_cast<double>(at);
    // A step that is exact gives exact values, but between the largest floats it overflows.
    return std::isfinite(step) && at > 0 && taken < steps ? start + taken * step
                                                          : std::lerp(start, stop, taken / steps);
  });
  return astype(is_integer(dtype) ? floor(values) : values, dtype);
}

Array copy(const Array& x) { return where(ones(x.shape(), DType::boolean), x, x); }

Array eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, DType dtype) {
  return astype(compare_with_diagonal("eye", {rows, columns.value_or(rows)}, equal, k), dtype);
}

Array diag(const Array& x, std::int64_t k) {
  if (x.ndim() == 2) return diagonal(x, 0, 1, k);
  if (x.ndim() != 1) fail("diag: needs a vector or a matrix, not {}", to_string(x.shape()));
  if (k < -max_elements || k > max_elements) fail("diag: there is no diagonal {}", k);
  const Array columns = pad_along(x, 0, k > 0 ? k : 0, k < 0 ? -k : 0);
  return where(eye(columns.size(), {}, k, DType::boolean), columns, false);
}

Array tril(const Array& x, std::int64_t k) {
  return where(compare_with_diagonal("tril", x.shape(), less_equal, k), x, false);
}

Array triu(const Array& x, std::int64_t k) {
  return where(compare_with_diagonal("triu", x.shape(), greater_equal, k), x, false);
}

std::vector<Array> meshgrid(const std::vector<Array>& vectors, GridIndexing indexing) {
  const auto rank = static_cast<int>(vectors.size());
  std::vector<Array> grids;
  for (int place = 0; place < rank; ++place) {
    const bool swaps = indexing == GridIndexing::xy && rank > 1 && place < 2;
    grids.push_back(along_axis(vectors[place], swaps ? 1 - place : place, rank));
  }
  return broadcast_arrays(grids);
}

}  // namespace shoal
