#include "ops/tabulate.h"

#include "graph/compiled.h"
#include "ops/common.h"

namespace shoal {

Array tabulate(std::string_view function, std::int64_t length, DType dtype,
               std::function<double(std::int64_t)> value_at) {
  if (length < 1) fail("{}: the length must be at least 1, but is {}", function, length);
  if (!is_float(dtype)) fail("{}: the type must be a float, not {}", function, name_of(dtype));
  const auto fill = [length, value_at = std::move(value_at)](void* data) {
    for (std::int64_t i = 0; i < length; ++i) static_cast<double*>(data)[i] = value_at(i);
  };
  return astype(deferred_constant({length}, DType::f64, fill), dtype);
}

}  // namespace shoal
