// Elementwise functions that are written in others. Each form keeps its precision near zero, does
// not overflow before its result does, and has the right slope wherever there is one.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ops/autodiff/custom.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/complex_math.h"
#include "ops/elementwise.h"

namespace shoal {
namespace {

/// Past this, the inverse hyperbolic functions differ from a logarithm by a constant, even in f64.
constexpr double far = 0x1p30;

Array beyond_far(const Array& a) { return log(maximum(a * (1 / far), 1)); }

Array other_side(const Array& a) { return sqrt((1 - a) * (1 + a)); }

Array hyperbolic_cosine(const Array& a) {
  // Halving comes too late where the exponential is about to overflow.
  const Array size = abs(a);
  const Array halved_early = greater(size, a.dtype() == DType::f64 ? 709 : 88);
  const Array grown = exp(where(halved_early, size - std::numbers::ln2, size));
  return where(halved_early, grown, (grown + 1 / grown) * 0.5);
}

/// `formula(a, b)` as a real float. f16 is rounded only once, at the end.
template <class Formula>
Array as_floats(std::string_view function, const Array& a, const Array& b, const Formula& formula) {
  const DType dtype = common_float_type({a, b});
  if (is_complex(dtype)) refuse_complex(function);
  broadcast_shapes(function, a.shape(), b.shape());
  return promoted(formula(promoted(a, wide_type(dtype)), promoted(b, wide_type(dtype))), dtype);
}

Array scaled_hypot(const Array& first, const Array& second) {
  const Array a = abs(first);
  const Array b = abs(second);
  const double least = a.dtype() == DType::f64 ? 0x1p-1022 : 0x1p-126;
  const double bound = a.dtype() == DType::f64 ? 0x1p400 : 0x1p40;
  const Array larger = maximum(maximum(a, b), least);
  // It is 1 unless the squares would overflow or vanish, so that whole results stay whole.
  const Array scale = larger / minimum(maximum(larger, 1 / bound), bound);
  const Array root = sqrt(square(a / scale) + square(b / scale)) * scale;
  // An infinite side decides the result, even beside NaN.
  return where(isinf(a), a, where(isinf(b), b, root));
}

/// 0 at the origin, as for `abs`.
Gradients hypot_gradients(const Backward& step) {
  const Array at_origin = equal(step.result, 0);
  const Array size = where(at_origin, 1, step.result);
  const Array g = where(at_origin, 0, step.cotangent);
  return {step.inputs[0] / size * g, step.inputs[1] / size * g};
}

Gradients logaddexp_gradients(const Backward& step) {
  const Array& a = step.inputs[0];
  const Array& b = step.inputs[1];
  // Equal infinities have no difference.
  const Array lead = where(logical_and(isinf(a), equal(a, b)), 0, a - b);
  return {step.cotangent * sigmoid(lead), step.cotangent * sigmoid(-lead)};
}

/// f32's own neighbour would round back. Just over half a step of the narrow type does not.
Array next_16_bit_float(const Array& a, const Array& b, DType dtype) {
  const bool is_half = dtype == DType::f16;
  const Array from = astype(a, DType::f32);
  const Array to = astype(astype(b, dtype), DType::f32);
  const double largest = is_half ? 65504 : 0x1.fep127;
  const Array step =
      maximum(abs(from) * (is_half ? 0x1.004p-11 : 0x1.02p-8), is_half ? 0x1p-24 : 0x1p-133);
  const Array next = where(isinf(from), copysign(largest, from), from + step * sign(to - from));
  return astype(where(isnan(to), to, where(equal(from, to), to, next)), dtype);
}

Array round_integers(const Array& x, int digits) {
  // Past this, any result but 0 would overflow.
  const int most = std::array{2, 4, 9, 18}[std::bit_width(size_of(x.dtype())) - 1];
  if (digits > most) return zeros_like(x);
  std::int64_t unit = 1;
  for (int digit = 0; digit < digits; ++digit) unit *= 10;
  const Array below = floor_divide(x, unit);
  const Array rises = greater(remainder(x, unit) + bitwise_and(below, 1), unit / 2);
  return (below + rises) * unit;
}

}  // namespace

Array trunc(const Array& x) {
  return is_inexact(x.dtype()) ? where(less(x, 0), ceil(x), floor(x)) : x;
}

Array round(const Array& x, int decimals) {
  if (is_complex(x.dtype())) return from_pairs(round(as_pairs(x), decimals));
  if (decimals == 0 || x.dtype() == DType::boolean) return round(x);
  decimals = std::clamp(decimals, -308, 308);
  if (is_integer(x.dtype())) return decimals > 0 ? x : round_integers(x, -decimals);
  const double scale = std::pow(10.0, std::abs(decimals));
  return as_float(x, [&](const Array& a) {
    // Where scaling overflows, there are no such digits to lose.
    if (decimals > 0) return where(isfinite(a * scale), round(a * scale) / scale, a);
    const Array units = round(a / scale);
    return where(equal(units, 0), units, units * scale);
  });
}

Array signbit(const Array& x) { return less(is_inexact(x.dtype()) ? copysign(1, x) : x, 0); }

Array hypot(const Array& a, const Array& b) {
  return with_gradient(as_floats("hypot", a, b, scaled_hypot), {a, b}, hypot_gradients);
}

Array logaddexp(const Array& a, const Array& b) {
  const auto formula = [](const Array& x, const Array& y) {
    return maximum(x, y) + log1p(exp(where(equal(x, y), 0, -abs(x - y))));
  };
  return with_gradient(as_floats("logaddexp", a, b, formula), {a, b}, logaddexp_gradients);
}

Array nextafter(const Array& a, const Array& b) {
  const DType dtype = common_float_type({a, b});
  return is_16_bit_float(dtype) ? next_16_bit_float(astype(a, dtype), b, dtype)
                                : apply(Op::nextafter, {a, b});
}

Array reciprocal(const Array& x) { return 1.0 / x; }

Array rsqrt(const Array& x) {
  return as_float(x, [](const Array& a) { return 1.0 / sqrt(a); });
}

Array tan(const Array& x) {
  if (is_complex(x.dtype())) return complex_tan(x);
  return as_float(x, [](const Array& a) { return sin(a) / cos(a); });
}

Array arcsin(const Array& x) {
  if (is_complex(x.dtype())) return complex_arcsin(x);
  const auto formula = [](const Array& a) { return arctan2(a, other_side(a)); };
  return with_slope(as_float(x, formula), x, [](const Array& a) { return 1 / other_side(a); });
}

Array arccos(const Array& x) {
  if (is_complex(x.dtype())) return complex_arccos(x);
  const auto formula = [](const Array& a) { return arctan2(other_side(a), a); };
  return with_slope(as_float(x, formula), x, [](const Array& a) { return -1 / other_side(a); });
}

Array cosh(const Array& x) {
  if (is_complex(x.dtype())) return complex_cosh(x);
  return with_slope(as_float(x, hyperbolic_cosine), x, sinh);
}

Array sinh(const Array& x) {
  if (is_complex(x.dtype())) return complex_sinh(x);
  const auto formula = [](const Array& a) { return tanh(a) * hyperbolic_cosine(a); };
  return with_slope(as_float(x, formula), x, cosh);
}

Array arcsinh(const Array& x) {
  if (is_complex(x.dtype())) return complex_arcsinh(x);
  const auto formula = [](const Array& a) {
    const Array size = abs(a);
    const Array near = minimum(size, far);
    return copysign(log1p(near + square(near) / (sqrt(square(near) + 1) + 1)) + beyond_far(size),
                    a);
  };
  return with_slope(as_float(x, formula), x, [](const Array& a) {
    return rsqrt(square(clip(a, -far, far)) + 1) / maximum(abs(a) * (1 / far), 1, Tie::second);
  });
}

Array arccosh(const Array& x) {
  if (is_complex(x.dtype())) return complex_arccosh(x);
  const auto formula = [](const Array& a) {
    const Array excess = minimum(a, far) - 1;
    return log1p(excess + sqrt(excess) * sqrt(excess + 2)) + beyond_far(a);
  };
  return with_slope(as_float(x, formula), x,
                    [](const Array& a) { return rsqrt(a - 1) * rsqrt(a + 1); });
}

Array arctanh(const Array& x) {
  if (is_complex(x.dtype())) return complex_arctanh(x);
  return as_float(x, [](const Array& a) { return (log1p(a) - log1p(-a)) * 0.5; });
}

Array squared_difference(const Array& a, const Array& b) { return square(a - b); }

Array heaviside(const Array& a, const Array& b) {
  const DType dtype = common_float_type({a, b});
  return where(equal(a, 0), promoted(b, dtype), promoted(relu(sign(a)), dtype));
}

Array add_n(const std::vector<Array>& arrays) {
  if (arrays.empty()) fail("add_n: there are no arrays");
  return std::accumulate(arrays.begin() + 1, arrays.end(), arrays.front());
}

}  // namespace shoal
