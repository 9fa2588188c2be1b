// Elementwise functions that are written in others. Each form keeps its precision near zero, does
// not overflow before its result does, and has the right slope wherever there is one.

#include <numbers>
#include <numeric>

#include "ops/autodiff/custom.h"
#include "ops/common.h"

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

}  // namespace

Array reciprocal(const Array& x) { return 1.0 / x; }

Array rsqrt(const Array& x) {
  return as_float(x, [](const Array& a) { return 1.0 / sqrt(a); });
}

Array tan(const Array& x) {
  return as_float(x, [](const Array& a) { return sin(a) / cos(a); });
}

Array arcsin(const Array& x) {
  const auto formula = [](const Array& a) { return arctan2(a, other_side(a)); };
  return with_slope(as_float(x, formula), x, [](const Array& a) { return 1 / other_side(a); });
}

Array arccos(const Array& x) {
  const auto formula = [](const Array& a) { return arctan2(other_side(a), a); };
  return with_slope(as_float(x, formula), x, [](const Array& a) { return -1 / other_side(a); });
}

Array cosh(const Array& x) { return with_slope(as_float(x, hyperbolic_cosine), x, sinh); }

Array sinh(const Array& x) {
  const auto formula = [](const Array& a) { return tanh(a) * hyperbolic_cosine(a); };
  return with_slope(as_float(x, formula), x, cosh);
}

Array arcsinh(const Array& x) {
  const auto formula = [](const Array& a) {
    const Array side = where(less(a, 0), -1.0, 1.0);
    const Array size = a * side;
    const Array near = minimum(size, far);
    return (log1p(near + square(near) / (sqrt(square(near) + 1) + 1)) + beyond_far(size)) * side;
  };
  return with_slope(as_float(x, formula), x, [](const Array& a) {
    return rsqrt(square(clip(a, -far, far)) + 1) / maximum(abs(a) * (1 / far), 1, Tie::second);
  });
}

Array arccosh(const Array& x) {
  const auto formula = [](const Array& a) {
    const Array excess = minimum(a, far) - 1;
    return log1p(excess + sqrt(excess) * sqrt(excess + 2)) + beyond_far(a);
  };
  return with_slope(as_float(x, formula), x,
                    [](const Array& a) { return rsqrt(a - 1) * rsqrt(a + 1); });
}

Array arctanh(const Array& x) {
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
