#include "graph/model.h"
#include "ops/common.h"

namespace shoal {

Array full(const Shape& shape, const Array& value, DType dtype) {
  return broadcast_to(astype(value, dtype), shape);
}

Array zeros(const Shape& shape, DType dtype) { return full(shape, 0, dtype); }
Array ones(const Shape& shape, DType dtype) { return full(shape, 1, dtype); }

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

}  // namespace shoal
