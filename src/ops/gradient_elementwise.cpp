#include <numbers>

#include "ops/common.h"
#include "ops/gradient_rules.h"
#include "ops/layers.h"

namespace shoal {
namespace {

Array gelu_slope(const Array& a) {
  constexpr double density = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return erf(a * (1 / std::numbers::sqrt2)) * 0.5 + 0.5 + a * exp(square(a) * -0.5) * density;
}

/// The function is `a * sigmoid(2 u)`, for a cubic u.
Array gelu_tanh_slope(const Array& a) {
  constexpr double linear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr double cubic = 0.044715 * linear;
  const Array gate = sigmoid(a * (square(a) * cubic + linear));
  return gate + a * gate * (1 - gate) * (square(a) * (3 * cubic) + linear);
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
    case Op::add:
      return g;
    case Op::subtract:
      return first ? g : -g;
    case Op::multiply:
      return g * (first ? b : a);
    case Op::divide:
      return first ? g / b : -g * y / b;
    case Op::remainder:
    case Op::fmod:
      return first ? g : -g * round((a - y) / b);
    case Op::power:
      // A zero exponent, or a zero base, would give 0 times infinity.
      return first ? g * b * power(a, where(equal(b, 0), 1, b - 1))
                   : g * y * log(where(equal(a, 0), 1, a));
    case Op::arctan2:
      return g * (first ? b : -a) / (square(a) + square(b));
    // A tie goes to the second, so that `relu` has no slope at 0.
    case Op::maximum:
      return first ? where(less(b, a), g, 0) : where(less(b, a), 0, g);
    case Op::minimum:
      return first ? where(less(a, b), g, 0) : where(less(a, b), 0, g);
    case Op::cast:
      return astype(g, a.dtype());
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
  Gradients gradients(in.size());
  for (std::size_t at = 0; at < in.size(); ++at) {
    if (step.wanted[at])
      gradients[at] = partial(op, at == 0, in.front(), in.back(), step.result, g);
  }
  return gradients;
}

}  // namespace shoal
