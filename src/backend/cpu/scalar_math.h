#pragma once

// Helpers for the C++ forms in runtime/elementwise.h. Every one is defined for all inputs.

#include <cmath>
#include <numbers>
#include <type_traits>

namespace shoal::cpu {

template <class T>
T magnitude(T a) {
  if constexpr (std::is_floating_point_v<T>) return std::abs(a);
  return a < T{0} ? static_cast<T>(-a) : a;
}

template <class T>
T signum(T a) {
  return a > T{0} ? T{1} : a < T{0} ? static_cast<T>(-1) : a == T{0} ? T{0} : a;
}

/// `a (1 + tanh(u)) / 2` is `a sigmoid(2 u)`.
template <class T>
T gelu_by_tanh(T a) {
  const T factor = 2 * std::numbers::sqrt2_v<T> * std::numbers::inv_sqrtpi_v<T>;
  return a / (1 + std::exp(-factor * a * (1 + static_cast<T>(0.044715) * a * a)));
}

template <class T>
T larger(T a, T b) {
  return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression): NaN
}

template <class T>
T smaller(T a, T b) {
  return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression): NaN
}

template <class T>
T truncated_remainder(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(a, b);
  } else {
    // The smallest integer over -1 would trap.
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? T{0}
                                                                      : static_cast<T>(a % b);
  }
}

template <class T>
bool signs_differ(T remainder, T b) {
  return remainder != 0 && (remainder < T{0}) != (b < T{0});
}

template <class T>
T floored_remainder(T a, T b) {
  const T remainder = truncated_remainder(a, b);
  if constexpr (std::is_floating_point_v<T>) {
    if (remainder == 0) return std::copysign(remainder, b);
  }
  return signs_differ(remainder, b) ? static_cast<T>(remainder + b) : remainder;
}

template <class T>
T floored_quotient(T a, T b) {
  const T remainder = truncated_remainder(a, b);
  const T correction = signs_differ(remainder, b) ? 1 : 0;
  if constexpr (std::is_floating_point_v<T>) {
    // A zero takes its sign from the true quotient too.
    return b == 0 ? a / b : std::copysign(std::nearbyint((a - remainder) / b) - correction, a / b);
  } else {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(-a);
    return b == 0 ? T{0} : static_cast<T>(a / b - correction);
  }
}

/// An integer to a negative power truncates: to 0, unless the base is 1 or -1.
template <class T>
T raised(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::pow(a, b);
  } else {
    if (b < T{0} && a != 1 && a != static_cast<T>(-1)) return 0;
    T result = 1;
    for (auto bits = static_cast<std::make_unsigned_t<T>>(b); bits != 0; bits >>= 1U) {
      if ((bits & 1U) != 0) result = static_cast<T>(result * a);
      a = static_cast<T>(a * a);
    }
    return result;
  }
}

/// As in NumPy, a negative count shifts every bit out.
template <class T>
bool shifts_all_out(T count) {
  return static_cast<std::make_unsigned_t<T>>(count) >= 8 * sizeof(T);
}

template <class T>
T shifted_left(T a, T b) {
  return shifts_all_out(b) ? T{0} : static_cast<T>(a << b);
}

template <class T>
T shifted_right(T a, T b) {
  return static_cast<T>(!shifts_all_out(b) ? a >> b : a < T{0} ? -1 : 0);
}

}  // namespace shoal::cpu
