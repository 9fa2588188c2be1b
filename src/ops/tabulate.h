#pragma once

#include <shoal/array.h>

#include <functional>
#include <string_view>

namespace shoal {

/// A constant vector of `value_at(0)` to `value_at(length - 1)`, computed on the host in double
/// precision. Throws in the name of `function` unless there is a value and `dtype` is a float.
Array tabulate(std::string_view function, std::int64_t length, DType dtype,
               std::function<double(std::int64_t)> value_at);

}  // namespace shoal
