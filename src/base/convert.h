#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "base/dtype.h"

namespace shoal {

/// One element of `astype`. A float becomes an integer by truncation, with saturation and 0 for
/// NaN, where a plain cast would be undefined.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_16_bit_float_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (is_16_bit_float_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return std::isnan(value) ? To{0} : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace shoal
