// Arithmetic, comparisons and activations.

#include <shoal/nn.h>

#include <algorithm>
#include <cmath>

#include "base/dtype.h"
#include "base/error.h"
#include "onnx/ops/operators.h"
#include "ops/autodiff/custom.h"
#include "ops/elementwise.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

using Unary = Array (*)(const Array&);
using Binary = Array (*)(const Array&, const Array&);

Kernel kernel_of(Unary function) {
  return [function](const Inputs& in) -> Outputs { return {function(in[0])}; };
}

/// Applies `function` from left to right over all the inputs.
Kernel kernel_of(Binary function) {
  return [function](const Inputs& in) -> Outputs {
    Array result = in[0];
    for (std::size_t i = 1; i < in.size(); ++i) result = function(result, in[i]);
    return {result};
  };
}

template <Unary function>
Kernel unary(Node& /*node*/) {
  return kernel_of(function);
}

template <Binary function>
Kernel binary(Node& /*node*/) {
  return kernel_of(function);
}

Array softsign(const Array& x) { return x / (abs(x) + 1.0); }
Array mish(const Array& x) { return x * tanh(nn::softplus(x)); }
Array hard_swish(const Array& x) { return x * clip(x * (1.0 / 6) + 0.5, 0.0, 1.0, Tie::second); }

/// Integers are rounded towards zero.
Array quotient(const Array& a, const Array& b) {
  return is_float(a.dtype()) ? a / b : floor_divide(a - fmod(a, b), b);
}

bool are_counts(const Array& x) {
  constexpr double most = 64;
  return is_constant(x) && std::ranges::all_of(x.to_vector<double>(), [](double value) {
           return value >= 0 && value <= most && value == std::floor(value);
         });
}

/// The result has the base's type. f32 would lose the low bits of an integer's power, and a GPU has
/// no f64, so whole exponents become integers.
Array typed_power(const Array& base, const Array& exponent) {
  const DType dtype = base.dtype();
  if (is_float(dtype)) return astype(power(base, exponent), dtype);
  // Unlike NumPy, ONNX truncates an integer's negative power.
  if (!is_float(exponent.dtype())) return astype(apply(Op::power, {base, exponent}), dtype);
  const Array known = on_host_if_small(exponent);
  if (are_counts(known)) return power(base, astype(known, dtype));
  return astype(power(astype(base, DType::f64), known), dtype);
}

Kernel build_identity(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {in.value(0)}; };
}

Kernel build_pow(Node& node) {
  const Array* exponent = node.constant_input(1);
  if (exponent == nullptr || exponent->ndim() > 0) return kernel_of(typed_power);
  if (exponent->item<double>() == 2) return kernel_of(square);
  if (exponent->item<double>() == 3) return kernel_of([](const Array& x) { return x * square(x); });
  return kernel_of(typed_power);
}

Kernel build_mod(Node& node) {
  return node.flag("fmod") ? binary<fmod>(node) : binary<remainder>(node);
}

Kernel build_bit_shift(Node& node) {
  if (!node.has("direction")) fail("attribute 'direction' is missing");
  return kernel_of(node.choice<bool>("direction", {"LEFT", "RIGHT"}) ? right_shift : left_shift);
}

Kernel build_mean(Node& /*node*/) {
  return [total = kernel_of(add)](const Inputs& in) -> Outputs {
    return {total(in)[0].array() / in.size()};
  };
}

Kernel build_where(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {where(in[0], in[1], in[2])}; };
}

Kernel build_is_inf(Node& node) {
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  return [=](const Inputs& in) -> Outputs {
    return {logical_and(isinf(in[0]), where(less(in[0], 0), negative, positive))};
  };
}

Kernel build_clip(Node& node) {
  const auto limit = [&](std::string_view name, std::size_t input) -> std::optional<double> {
    if (!node.has(name) || node.has_input(input)) return std::nullopt;
    return node.real(name);
  };
  return [low = limit("min", 1), high = limit("max", 2)](const Inputs& in) -> Outputs {
    Array x = in[0];
    if (low || in.find(1) != nullptr) x = maximum(x, low ? Array(*low) : in[1], Tie::first);
    if (high || in.find(2) != nullptr) x = minimum(x, high ? Array(*high) : in[2], Tie::first);
    return {x};
  };
}

Kernel build_leaky_relu(Node& node) {
  return [alpha = node.real("alpha", 0.01)](const Inputs& in) -> Outputs {
    return {nn::leaky_relu(in[0], alpha)};
  };
}

Kernel build_thresholded_relu(Node& node) {
  return [alpha = node.real("alpha", 1)](const Inputs& in) -> Outputs {
    return {where(greater(in[0], alpha), in[0], 0)};
  };
}

Kernel build_elu(Node& node) {
  return [alpha = node.real("alpha", 1)](const Inputs& in) -> Outputs {
    return {nn::elu(in[0], alpha)};
  };
}

Kernel build_selu(Node& node) {
  const double alpha = node.real("alpha", 1.67326319217681884765625);
  const double gamma = node.real("gamma", 1.05070102214813232421875);
  return [=](const Inputs& in) -> Outputs { return {nn::elu(in[0], alpha) * gamma}; };
}

Kernel build_celu(Node& node) {
  return [alpha = node.real("alpha", 1)](const Inputs& in) -> Outputs {
    return {relu(in[0]) + expm1(minimum(in[0], 0, Tie::first) / alpha) * alpha};
  };
}

Kernel build_hard_sigmoid(Node& node) {
  const double alpha = node.real("alpha", 0.2);
  const double beta = node.real("beta", 0.5);
  return [=](const Inputs& in) -> Outputs {
    return {clip(in[0] * alpha + beta, 0.0, 1.0, Tie::second)};
  };
}

Kernel build_swish(Node& node) {
  return [alpha = node.real("alpha", 1)](const Inputs& in) -> Outputs {
    return {in[0] * sigmoid(alpha == 1 ? in[0] : in[0] * alpha)};
  };
}

Kernel build_shrink(Node& node) {
  const double bias = node.real("bias", 0);
  const double limit = node.real("lambd", 0.5);
  return [=](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array upper = where(greater(x, limit), x - bias, 0);
    return {astype(where(less(x, -limit), x + bias, upper), x.dtype())};
  };
}

Kernel build_gelu(Node& node) {
  const bool by_tanh = node.choice<bool>("approximate", {"none", "tanh"});
  return by_tanh ? kernel_of(gelu_tanh) : kernel_of(gelu);
}

Kernel build_fast_gelu(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {gelu_tanh(in.find(1) != nullptr ? in[0] + in[1] : in[0])};
  };
}

constexpr Operator elementwise_rows[] = {
    {"Abs", unary<abs>},
    {"Acos", unary<arccos>},
    {"Acosh", unary<arccosh>},
    {"Add", binary<add>, 2},
    {"And", binary<logical_and>, 2},
    {"Asin", unary<arcsin>},
    {"Asinh", unary<arcsinh>},
    {"Atan", unary<arctan>},
    {"Atanh", unary<arctanh>},
    {"BitShift", build_bit_shift, 2},
    {"BitwiseAnd", binary<bitwise_and>, 2},
    {"BitwiseNot", unary<bitwise_not>},
    {"BitwiseOr", binary<bitwise_or>, 2},
    {"BitwiseXor", binary<bitwise_xor>, 2},
    {"Ceil", unary<ceil>},
    {"Celu", build_celu},
    {"Clip", build_clip, 1, 3},
    {"Cos", unary<cos>},
    {"Cosh", unary<cosh>},
    {"Div", binary<quotient>, 2},
    {"Elu", build_elu},
    {"Equal", binary<equal>, 2},
    {"Erf", unary<erf>},
    {"Exp", unary<exp>},
    {"Floor", unary<floor>},
    {"Gelu", build_gelu},
    {"Greater", binary<greater>, 2},
    {"GreaterOrEqual", binary<greater_equal>, 2},
    {"HardSigmoid", build_hard_sigmoid},
    {"HardSwish", unary<hard_swish>},
    {"Identity", build_identity},
    {"IsInf", build_is_inf},
    {"IsNaN", unary<isnan>},
    {"LeakyRelu", build_leaky_relu},
    {"Less", binary<less>, 2},
    {"LessOrEqual", binary<less_equal>, 2},
    {"Log", unary<log>},
    {"Max", binary<maximum>, 1, any_number},
    {"Mean", build_mean, 1, any_number},
    {"Min", binary<minimum>, 1, any_number},
    {"Mish", unary<mish>},
    {"Mod", build_mod, 2},
    {"Mul", binary<multiply>, 2},
    {"Neg", unary<negative>},
    {"Not", unary<logical_not>},
    {"Or", binary<logical_or>, 2},
    {"PRelu", binary<nn::prelu>, 2},
    {"Pow", build_pow, 2},
    {"Reciprocal", unary<reciprocal>},
    {"Relu", unary<relu>},
    {"Round", unary<round>},
    {"Selu", build_selu},
    {"Shrink", build_shrink},
    {"Sigmoid", unary<sigmoid>},
    {"Sign", unary<sign>},
    {"Sin", unary<sin>},
    {"Sinh", unary<sinh>},
    {"Softplus", unary<nn::softplus>},
    {"Softsign", unary<softsign>},
    {"Sqrt", unary<sqrt>},
    {"Sub", binary<subtract>, 2},
    {"Sum", binary<add>, 1, any_number},
    {"Swish", build_swish},
    {"Tan", unary<tan>},
    {"Tanh", unary<tanh>},
    {"ThresholdedRelu", build_thresholded_relu},
    {"Where", build_where, 3},
    {"Xor", binary<logical_xor>, 2},
    {"com.microsoft.FastGelu", build_fast_gelu, 1, 2},
};

}  // namespace

std::span<const Operator> elementwise_operators() { return elementwise_rows; }

}  // namespace shoal::onnx
