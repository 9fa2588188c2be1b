// Each function is written in real ones of the two parts. The inverse functions follow Kahan's
// "Branch cuts for complex elementary functions", and infinities and NaN follow Annex G of C.

#include "ops/complex_math.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "ops/autodiff/custom.h"
#include "ops/common.h"

namespace shoal {
namespace {

/// x + iy
struct Point {
  Array x;
  Array y;
};
using PointFunction = Point (*)(const Array& x, const Array& y);

/// Past this, 1 is nothing beside a number even in f64, yet its square fits in f32.
constexpr double remote = 0x1p60;

Array is_remote(const Array& x, const Array& y) {
  return logical_or(greater(abs(x), remote), greater(abs(y), remote));
}

Array is_unbounded(const Array& x) { return logical_not(isfinite(x)); }

/// A product in which zero wins against infinity and NaN, since that part is exactly zero.
Array vanishing_product(const Array& a, const Array& b) {
  return where(logical_or(equal(a, 0), equal(b, 0)), copysign(0, a) * copysign(1, b), a * b);
}

Array log_of_size(const Array& x, const Array& y) {
  const Array larger = maximum(abs(x), abs(y));
  const Array smaller = minimum(abs(x), abs(y));
  // Near the unit circle, the size itself would round its logarithm's digits away.
  const Array near = log1p((larger - 1) * (larger + 1) + square(smaller)) * 0.5;
  const Array scale = where(is_remote(x, y), 0.5, 1);
  return where(less(abs(larger - 1), 0.5), near, log(hypot(x * scale, y * scale)) - log(scale));
}

Point root_of(const Array& x, const Array& y) {
  // Scaled so that the sum neither overflows nor falls among the subnormal numbers.
  const Array scale = where(is_remote(x, y), 0.5, where(less(abs(x) + abs(y), 1), 0x1p16, 1));
  const Array a = abs(x) * square(scale);
  const Array larger = sqrt((a + hypot(a, y * square(scale))) * 0.5) / scale;
  const Array smaller = where(equal(larger, 0), 0, abs(y) / (larger * 2));
  const Array on_left = less(x, 0);
  return {where(isinf(y), abs(y), where(on_left, smaller, larger)),
          where(isinf(y), y, copysign(where(on_left, larger, smaller), y))};
}

Point exp_of(const Array& x, const Array& y) {
  const Array size = exp(x);
  const Array along = cos(y);
  // Where the angle is lost, an infinite `x` still decides the size.
  const Array alone = where(isnan(along), x, 0);
  // A real argument stays real when its result overflows.
  const Array across = where(equal(y, 0), y, size * sin(y));
  return {where(isinf(alone), size, size * along),
          where(equal(alone, -std::numeric_limits<double>::infinity()), 0, across)};
}

Point expm1_of(const Array& x, const Array& y) {
  const Point whole = exp_of(x, y);
  const Array near = expm1(x) * cos(y) - square(sin(y * 0.5)) * 2 + 0.0;
  return {where(less(abs(x), 1), near, whole.x - 1), whole.y};
}

Point log_of(const Array& x, const Array& y) { return {log_of_size(x, y), arctan2(y, x)}; }

Point log1p_of(const Array& x, const Array& y) {
  const Array near = log1p(x * (x + 2) + square(y)) * 0.5;
  return {where(less(abs(x) + abs(y), 0.5), near, log_of_size(x + 1, y)), arctan2(y, x + 1)};
}

Point sinh_of(const Array& x, const Array& y) {
  return {where(logical_and(isinf(x), is_unbounded(y)), x, vanishing_product(sinh(x), cos(y))),
          vanishing_product(cosh(x), sin(y))};
}

Point cosh_of(const Array& x, const Array& y) {
  return {where(logical_and(isinf(x), is_unbounded(y)), abs(x), cosh(x) * cos(y)),
          vanishing_product(sinh(x), sin(y))};
}

Point tanh_of(const Array& x, const Array& y) {
  // Past this the real part is 1, even in f64, and the squares would come to overflow f32.
  const Array is_level = greater(abs(x), 20);
  const Array divisor = square(sinh(x)) + square(cos(y));
  const Array wave = sin(y) * cos(y);
  const Array across = where(is_level, wave * exp(abs(x) * -2) * 4, wave / divisor);
  const Array is_lost = logical_and(isfinite(x), is_unbounded(y));
  const Array along = where(is_level, copysign(1, x), sinh(x) * cosh(x) / divisor);
  return {where(equal(x, 0), x, where(is_lost, wave, along)),
          where(logical_or(equal(y, 0), isinf(x)), copysign(0, y), across)};
}

Point arcsinh_of(const Array& x, const Array& y) {
  const Point a = root_of(1 + y, -x);
  const Point b = root_of(1 - y, x);
  const Array far_out = is_remote(x, y);
  const Array along =
      where(far_out, log_of_size(x, y) + std::numbers::ln2, arcsinh(a.x * b.y - b.x * a.y));
  const Array across = arctan2(y, where(far_out, abs(x), a.x * b.x - a.y * b.y));
  return {copysign(along, x), where(equal(y, 0), y, across)};
}

Point arccos_of(const Array& x, const Array& y) {
  const Point a = root_of(1 - x, -y);
  const Point b = root_of(1 + x, y);
  const Array far_out = is_remote(x, y);
  const Array along = where(far_out, arctan2(abs(y), x), arctan2(a.x, b.x) * 2);
  const Array across =
      where(far_out, log_of_size(x, y) + std::numbers::ln2, arcsinh(b.x * a.y - b.y * a.x));
  return {where(equal(x, 0), std::numbers::pi / 2, along), copysign(across, -y)};
}

Point arccosh_of(const Array& x, const Array& y) {
  const Point turned = arccos_of(x, y);
  return {abs(turned.y), copysign(turned.x, y)};
}

Point arctanh_of(const Array& x, const Array& y) {
  const Array a = abs(x);
  const Array to_pole = hypot(1 - a, y);
  const Array size = hypot(x * 0.5, y * 0.5);
  const Array far_out = is_remote(x, y);
  // Close to the pole, the square of the distance would vanish.
  const Array near = where(less(to_pole, 0.01), (log(hypot(1 + a, y)) - log(to_pole)) * 0.5,
                           log1p(a * 4 / square(to_pole)) * 0.25);
  const Array along = where(far_out, where(isinf(size), 0, a * 0.25 / size / size), near);
  const Array across =
      where(logical_and(far_out, logical_not(isnan(size))), copysign(std::numbers::pi / 2, y),
            arctan2(y * 2, (1 - a) * (1 + a) - square(y)) * 0.5);
  return {where(equal(x, 0), x, copysign(along, x)), where(isnan(y), y, across)};
}

/// -i f(iz), which makes a circular function of a hyperbolic one.
template <PointFunction function>
Point circular(const Array& x, const Array& y) {
  const Point result = function(-y, x);
  return {result.y, -result.x};
}

Point cos_of(const Array& x, const Array& y) { return cosh_of(-y, x); }

/// `function` of `z`, whose derivative is `slope(z, result)`.
Array analytic(PointFunction function, const Array& z,
               Array (*slope)(const Array& z, const Array& result)) {
  const Point result = function(real(z), imag(z));
  return with_gradient(complex(result.x, result.y), {z}, [slope](const Backward& step) {
    return Gradients{step.cotangent * conj(slope(step.inputs[0], step.result))};
  });
}

/// sqrt(1 - z^2), with the cuts of `arcsin`.
Array cosine_from_sine(const Array& z) {
  return sqrt(complex(1 - real(z), -imag(z))) * sqrt(complex(1 + real(z), imag(z)));
}

Array whole_power(const Array& z, std::int64_t exponent) {
  if (exponent < 0) return 1 / whole_power(z, -exponent);
  if (exponent <= 1) return exponent == 0 ? ones_like(z) : z;
  const Array even = square(whole_power(z, exponent / 2));
  return exponent % 2 == 0 ? even : even * z;
}

}  // namespace

Array complex_sign(const Array& z) {
  const Array size = abs(z);
  return where(equal(size, 0), 0, z / where(equal(size, 0), 1, size));
}

#define SHOAL_ANALYTIC(name, function, slope)                                                    \
  Array complex_##name(const Array& argument) {                                                  \
    return analytic(                                                                             \
        function, argument,                                                                      \
        []([[maybe_unused]] const Array& z, [[maybe_unused]] const Array& w) { return slope; }); \
  }

// Each with its derivative at z, where its value is w.
SHOAL_ANALYTIC(sqrt, root_of, 0.5 / w)
SHOAL_ANALYTIC(exp, exp_of, w)
SHOAL_ANALYTIC(expm1, expm1_of, exp(z))
SHOAL_ANALYTIC(log, log_of, 1 / z)
SHOAL_ANALYTIC(log1p, log1p_of, 1 / (z + 1))
SHOAL_ANALYTIC(sinh, sinh_of, cosh(z))
SHOAL_ANALYTIC(cosh, cosh_of, sinh(z))
SHOAL_ANALYTIC(tanh, tanh_of, 1 - square(w))
SHOAL_ANALYTIC(sin, circular<sinh_of>, cos(z))
SHOAL_ANALYTIC(cos, cos_of, -sin(z))
SHOAL_ANALYTIC(tan, circular<tanh_of>, 1 + square(w))
SHOAL_ANALYTIC(arcsinh, arcsinh_of, 1 / cosine_from_sine(complex(-imag(z), real(z))))
SHOAL_ANALYTIC(arccosh, arccosh_of, 1 / sinh(w))
SHOAL_ANALYTIC(arctanh, arctanh_of, 1 / ((1 - z) * (1 + z)))
SHOAL_ANALYTIC(arcsin, circular<arcsinh_of>, 1 / cosine_from_sine(z))
SHOAL_ANALYTIC(arccos, arccos_of, -1 / cosine_from_sine(z))
SHOAL_ANALYTIC(arctan, circular<arctanh_of>, 1 / (square(z) + 1))
#undef SHOAL_ANALYTIC

Array complex_log2(const Array& z) { return log(z) * std::numbers::log2e; }
Array complex_log10(const Array& z) { return log(z) * std::numbers::log10e; }

Array complex_power(const Array& a, const Array& b, DType dtype) {
  broadcast_shapes("power", a.shape(), b.shape());
  const Array base = promoted(a, dtype);
  if (Node::of(b).constant && b.ndim() == 0 && !is_complex(b.dtype())) {
    // Products are exact where a logarithm is not. NumPy draws the line at the same place.
    constexpr double most_factors = 100;
    const auto exponent = b.item<double>();
    if (exponent == std::floor(exponent) && std::abs(exponent) < most_factors) {
      return whole_power(base, static_cast<std::int64_t>(exponent));
    }
    if (exponent == 0.5) return sqrt(base);
  }
  // Zero has no logarithm, but has these powers.
  const Array is_zero = logical_and(equal(base, 0), logical_or(greater(real(b), 0), equal(b, 0)));
  return where(is_zero, equal(b, 0), exp(log(where(is_zero, 1, base)) * b));
}

}  // namespace shoal
