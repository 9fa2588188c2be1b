#include <cmath>

#include "graph/compiled.h"
#include "ops/common.h"
#include "ops/tabulate.h"

namespace shoal {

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

Array linspace(double start, double stop, std::int64_t count, DType dtype) {
  if (count == 0) return zeros({0}, dtype);
  const auto steps = static_cast<double>(std::max<std::int64_t>(count - 1, 1));
  return tabulate("linspace", count, dtype, [=](std::int64_t at) {
    return std::lerp(start, stop, static_cast<double>(at) / steps);
  });
}

Array copy(const Array& x) { return where(ones(x.shape(), DType::boolean), x, x); }

Array diag(const Array& x) {
  if (x.ndim() == 2) return diagonal(x);
  if (x.ndim() != 1) fail("diag: needs a vector or a matrix, not {}", to_string(x.shape()));
  const Array places = positions(x, 0, counting_type(x.size()));
  return where(equal(expand_dims(places, {1}), places), x, false);
}

}  // namespace shoal
