#include <shoal/transforms.h>

#include <numbers>

#include "ops/autodiff/rules.h"
#include "ops/common.h"
#include "ops/layers/layers.h"

namespace shoal {
namespace {

Array gelu_slope(const Array& a) {
  constexpr double density = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return erf(a * (1 / std::numbers::sqrt2)) * 0.5 + 0.5 + a * exp(square(a) * -0.5) * density;
}

/// The function is `a * sigmoid(2 u)`, for a cubic u.
Array gelu_tanh_slope(const Array& x) {
  // Past this the slope is 0 or 1, even in f64, and the cubic would come to overflow.
  const Array a = minimum(maximum(x, -30), 30);
  constexpr double linear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr double cubic = 0.044715 * linear;
  const Array gate = sigmoid(a * (square(a) * cubic + linear));
  return gate + a * gate * (1 - gate) * (square(a) * (3 * cubic) + linear);
}

/// `along / (a^2 + b^2)`, scaled so that the squares neither overflow nor vanish. It is 0 at the
/// origin and at infinity.
Array arctan2_slope(const Array& along, const Array& a, const Array& b) {
  const Array size = stop_gradient(maximum(abs(a), abs(b)));
  const Array flat = logical_or(equal(size, 0), isinf(size));
  const Array scale = where(flat, 1, size);
  const auto scaled = [&](const Array& x) { return where(flat, 1, x) / scale; };
  return where(flat, 0, scaled(along) / (square(scaled(a)) + square(scaled(b))) / scale);
}

/// By the base. With a zero exponent, `b a^(b - 1)` must not be 0 times infinity.
Array power_slope(const Array& a, const Array& b) {
  Array singular = equal(b, 0);
  // Elsewhere, a second derivative by `b` needs the true exponent.
  if (Tape::watches(b)) singular = logical_and(singular, logical_not(isfinite(1 / a)));
  return b * power(a, where(singular, 0, b - 1));
}

/// The share of a maximum's gradient that goes to `own`: half, at a tie.
Array share_of_maximum(const Array& own, const Array& other, const Array& g) {
  return where(less(own, other), 0, where(equal(own, other), g * 0.5, g));
}

/// Of `y = op(a, b)`, with respect to `a` or to `b`. Nothing, where it is zero.
std::optional<Array> partial(Op op, bool first, const Array& a, const Array& b, const Array& y,
                             const Array& g) {
  switch (op) {
    case Op::negative:
      return -g;
    case Op::abs:
      return g * sign(a);
    case Op::sqrt:
      return g / y * 0.5;
    case Op::exp:
      return g * y;
    case Op::log:
      return g / a;
    case Op::log2:
      return g / a * std::numbers::log2e;
    case Op::log10:
      return g / a * std::numbers::log10e;
    case Op::copysign:
      if (first) return g * sign(a) * copysign(1, b);
      break;
    case Op::nextafter:
      if (first) return g;
      break;
    case Op::expm1:
      return g * exp(a);
    case Op::log1p:
      return g / (a + 1);
    case Op::sin:
      return g * cos(a);
    case Op::cos:
      return -g * sin(a);
    case Op::arctan:
      return g / (square(a) + 1);
    case Op::tanh:
      return g * (1 - square(y));
    case Op::erf:
      return g * exp(-square(a)) * (2 * std::numbers::inv_sqrtpi);
    case Op::sigmoid:
      return g * y * (1 - y);
    case Op::gelu:
      return g * gelu_slope(a);
    case Op::gelu_tanh:
      return g * gelu_tanh_slope(a);
    case Op::cast:
    case Op::add:
      return g;
    case Op::subtract:
      return first ? g : -g;
    case Op::multiply:
      return g * (first ? b : a);
    case Op::divide:
      return first ? g / b : -g * (y / b);
    case Op::remainder:
    case Op::fmod:
      return first ? g : -g * round((a - y) / b);
    case Op::power:
      if (first) return g * power_slope(a, b);
      return g * (y * log(where(logical_and(equal(a, 0), less_equal(0, b)), 1, a)));
    case Op::arctan2:
      return g * arctan2_slope(first ? b : -a, a, b);
    case Op::maximum:
      return first ? share_of_maximum(a, b, g) : share_of_maximum(b, a, g);
    case Op::minimum:
      return first ? share_of_maximum(b, a, g) : share_of_maximum(a, b, g);
    case Op::sign:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::floor_divide:
    case Op::bitwise_and:
    case Op::bitwise_or:
    case Op::bitwise_xor:
    case Op::left_shift:
    case Op::right_shift:
    case Op::isnan:
    case Op::isinf:
    case Op::equal:
    case Op::less:
    case Op::less_equal:
    case Op::where:
    case Op::input:
    case Op::scalar:
    case Op::product:
      break;
  }
  return std::nullopt;
}

}  // namespace

Gradients elementwise_gradients(Op op, const Backward& step) {
  const std::vector<Array>& in = step.inputs;
  const Array& g = step.cotangent;
  if (op == Op::where) return {std::nullopt, where(in[0], g, 0), where(in[0], 0, g)};
  // A rule's inner steps would overflow f16 long before its result does.
  const bool widens = is_16_bit_float(g.dtype()) && op != Op::add && op != Op::multiply;
  const auto wide = [&](const Array& x) { return widens ? astype(x, DType::f32) : x; };
  Gradients gradients(in.size());
  for (std::size_t at = 0; at < in.size(); ++at) {
    if (!step.wanted[at]) continue;
    gradients[at] =
        partial(op, at == 0, wide(in.front()), wide(in.back()), wide(step.result), wide(g));
  }
  return gradients;
}

}  // namespace shoal
