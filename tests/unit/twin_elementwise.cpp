// References for elementwise functions. A new function is one row here.

#include <shoal/nn.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "twin.h"

namespace shoal::test {
namespace {

/// In units of norm × epsilon. WGSL allows 2.5 for a quotient, and about as much for `exp`.
constexpr double allowance = 4;

double relative(double /*x*/, double y) { return std::abs(y); }
double absolute(double /*x*/, double y) { return 1 + std::abs(y); }
/// For a few functions, one after another.
double chained(double /*x*/, double y) { return 2 * std::abs(y); }
/// The same where one is `exp`, whose error grows with its argument.
double growing(double x, double y) { return std::abs(y) * (2 + std::abs(x) / 2); }
double of_result(double /*a*/, double /*b*/, double y) { return std::abs(y); }
// A fused multiply-add rounds differently, by up to an epsilon of either term.
double of_terms(double a, double b, double /*y*/) {
  return (std::abs(a) + std::abs(b)) / allowance;
}

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double floored_quotient(double a, double b) {
  return b == 0 ? a / b : std::round((a - floored_remainder(a, b)) / b);
}

DType result_type(Result result, DType dtype) {
  if (result == Result::boolean) return DType::boolean;
  return result == Result::floating ? floating(dtype) : dtype;
}

/// How far `f` moves when its argument moves by `error`.
template <class Function>
double spread(Function f, double x, double error) {
  if (error == 0) return 0;
  return std::max(std::abs(f(x + error) - f(x)), std::abs(f(x - error) - f(x)));
}

double rounding(double norm, DType dtype) {
  return std::isfinite(norm) ? allowance * epsilon(dtype) * norm : 0;
}

template <class Function>
const Function& named(const std::vector<Function>& functions, const std::string& name) {
  return functions.at(std::ranges::find(functions, name, &Function::name) - functions.begin());
}

}  // namespace

#define UNARY(name, formula) #name, shoal::name, [](double x) -> double { return formula; }
#define BINARY(name, formula) \
  #name, shoal::name, [](double a, double b) -> double { return formula; }

const std::vector<UnaryFunction>& unary_functions() {
  using enum Result;
  static const std::vector<UnaryFunction> functions = {
      {UNARY(negative, -x), same, -200, 200, nullptr},
      {UNARY(abs, std::abs(x)), same, -200, 200, nullptr},
      {UNARY(sign, x > 0 ? 1 : (x < 0 ? -1 : x + 0.0)), same, -3, 3, nullptr},
      {UNARY(square, x * x), same, -200, 200, nullptr},
      {UNARY(floor, std::floor(x)), same, -9, 9, nullptr},
      {UNARY(ceil, std::ceil(x)), same, -9, 9, nullptr},
      {UNARY(round, std::nearbyint(x)), same, -9, 9, nullptr},
      {UNARY(relu, x < 0 ? 0 : x), same, -9, 9, nullptr},
      {UNARY(sqrt, std::sqrt(x)), floating, 0, 200, relative},
      {UNARY(exp, std::exp(x)), floating, -10, 10,
       [](double x, double y) { return y * (1 + std::abs(x) / 2); }},
      {UNARY(log, std::log(x)), floating, 0, 20, absolute},
      {UNARY(log2, std::log2(x)), floating, 0, 20, absolute},
      {UNARY(log10, std::log10(x)), floating, 0, 20, absolute},
      {UNARY(sin, std::sin(x)), floating, -20, 20, absolute},
      {UNARY(cos, std::cos(x)), floating, -20, 20, absolute},
      {UNARY(arctan, std::atan(x)), floating, -6, 6, relative},
      {UNARY(tanh, std::tanh(x)), floating, -6, 6, absolute},
      {UNARY(erf, std::erf(x)), floating, -5, 5, absolute},
      {UNARY(sigmoid, 1 / (1 + std::exp(-x))), floating, -12, 12, absolute},
      {UNARY(gelu, x * std::erfc(-x / std::numbers::sqrt2) / 2), floating, -6, 6,
       [](double x, double /*y*/) { return std::abs(x); }},
      {UNARY(reciprocal, 1 / x), floating, -9, 9, relative},
      {UNARY(rsqrt, 1 / std::sqrt(x)), floating, 0, 200, relative},
      {UNARY(expm1, std::expm1(x)), floating, -3, 3, growing},
      {UNARY(log1p, std::log1p(x)), floating, -1, 3, chained},
      {UNARY(tan, std::tan(x)), floating, -4, 4, [](double /*x*/, double y) { return 1 + y * y; }},
      {UNARY(arcsin, std::asin(x)), floating, -1, 1, chained},
      {UNARY(arccos, std::acos(x)), floating, -1, 1, chained},
      {UNARY(sinh, std::sinh(x)), floating, -9, 9, growing},
      {UNARY(cosh, std::cosh(x)), floating, -9, 9, growing},
      {UNARY(arcsinh, std::asinh(x)), floating, -9, 9, chained},
      {UNARY(arccosh, std::acosh(x)), floating, 1, 9, chained},
      {UNARY(arctanh, std::atanh(x)), floating, -1, 1, chained},
      {UNARY(nn::softplus, std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)))), floating, -9, 9,
       growing},
      {UNARY(nn::selu, 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x))),
       floating, -9, 9, chained},
      {UNARY(isfinite, std::isfinite(x)), boolean, -1, 1, nullptr},
      {UNARY(isnan, std::isnan(x)), boolean, -1, 1, nullptr},
      {UNARY(isinf, std::isinf(x)), boolean, -1, 1, nullptr},
      {UNARY(logical_not, x == 0), boolean, -2, 2, nullptr},
  };
  return functions;
}

const std::vector<BinaryFunction>& binary_functions() {
  using enum Result;
  static const std::vector<BinaryFunction> functions = {
      {BINARY(add, a + b), same, of_terms},
      {BINARY(subtract, a - b), same, of_terms},
      {BINARY(multiply, a * b), same, nullptr},
      {BINARY(divide, a / b), floating, of_result},
      {BINARY(floor_divide, floored_quotient(a, b)), same, nullptr},
      {BINARY(remainder, floored_remainder(a, b)), same, of_terms},
      {BINARY(fmod, std::fmod(a, b)), same, of_terms},
      {BINARY(power, std::pow(a, b)), same,
       [](double a, double b, double y) {
         return std::abs(y) * (1 + std::abs(b) * (1 + std::abs(std::log(std::abs(a)))));
       }},
      {BINARY(arctan2, std::atan2(a, b)), floating, of_result},
      {BINARY(heaviside, a == 0 ? b : (a > 0 ? 1 : (a < 0 ? 0 : a))), floating, nullptr},
      {BINARY(maximum, a > b || std::isnan(a) ? a : b), same, nullptr},
      {BINARY(minimum, a < b || std::isnan(a) ? a : b), same, nullptr},
      {BINARY(equal, a == b), boolean, nullptr},
      {BINARY(not_equal, a != b), boolean, nullptr},
      {BINARY(less, a < b), boolean, nullptr},
      {BINARY(less_equal, a <= b), boolean, nullptr},
      {BINARY(greater, a > b), boolean, nullptr},
      {BINARY(greater_equal, a >= b), boolean, nullptr},
      {BINARY(logical_and, a != 0 && b != 0), boolean, nullptr},
      {BINARY(logical_or, a != 0 || b != 0), boolean, nullptr},
      {BINARY(logical_xor, (a != 0) != (b != 0)), boolean, nullptr},
  };
  return functions;
}

DType promoted(DType a, DType b) {
  using enum DType;
  // The narrowest type that holds the values of both; any float counts as holding any integer.
  const auto holds = [](DType wide, DType narrow) {
    if (is_floating(narrow))
      return wide == narrow || (is_floating(wide) && size_of(wide) > size_of(narrow));
    return is_floating(wide) || (converted(1e30, wide) >= converted(1e30, narrow) &&
                                 converted(-1e30, wide) <= converted(-1e30, narrow));
  };
  if (a == boolean || b == boolean) return a == boolean ? b : a;
  for (const DType dtype : {i8, u8, i16, u16, i32, u32, i64, f16, bf16, f32}) {
    if (holds(dtype, a) && holds(dtype, b)) return dtype;
  }
  return f64;
}

Twin call(const std::string& name, const Twin& x) {
  const UnaryFunction& f = named(unary_functions(), name);
  Twin result{f.engine(x.array), x.shape, result_type(f.result, x.dtype)};
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    const double y = f.reference(x.values[i]);
    const double norm = f.norm != nullptr ? f.norm(x.values[i], y) : 0;
    result.push(y, spread(f.reference, x.values[i], x.errors[i]) + rounding(norm, result.dtype));
  }
  return result;
}

Twin call(const std::string& name, const Twin& a, const Twin& b) {
  const BinaryFunction& f = named(binary_functions(), name);
  const DType common = promoted(a.dtype, b.dtype);
  Twin result{f.engine(a.array, b.array), broadcast(a.shape, b.shape),
              result_type(f.result, common)};
  for_each_index(result.shape, [&](const Shape& index) {
    const std::int64_t i = offset_of(index, a.shape);
    const std::int64_t j = offset_of(index, b.shape);
    const double left = converted(a.values[i], common);
    const double right = converted(b.values[j], common);
    const double y = f.reference(left, right);
    const double crossed = name == "multiply" ? a.errors[i] * b.errors[j] : 0;
    result.push(y, crossed +
                       spread([&](double v) { return f.reference(v, right); }, left, a.errors[i]) +
                       spread([&](double v) { return f.reference(left, v); }, right, b.errors[j]) +
                       rounding(f.norm != nullptr ? f.norm(left, right, y) : 0, result.dtype));
  });
  return result;
}

Twin astype(const Twin& x, DType dtype) {
  Twin result{shoal::astype(x.array, dtype), x.shape, dtype};
  const bool wraps = !is_floating(x.dtype) && !is_floating(dtype);
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    result.push(wraps ? x.values[i] : converted(x.values[i], dtype), x.errors[i]);
  }
  return result;
}

Twin where(const Twin& condition, const Twin& a, const Twin& b) {
  Twin result{shoal::where(condition.array, a.array, b.array),
              broadcast(condition.shape, broadcast(a.shape, b.shape)), promoted(a.dtype, b.dtype)};
  for_each_index(result.shape, [&](const Shape& index) {
    const Twin& chosen = condition.values[offset_of(index, condition.shape)] != 0 ? a : b;
    const std::int64_t i = offset_of(index, chosen.shape);
    result.push(chosen.values[i], chosen.errors[i]);
  });
  return result;
}

Twin clip(const Twin& x, const Twin& low, const Twin& high) {
  Twin result = call("minimum", call("maximum", x, low), high);
  result.array = shoal::clip(x.array, low.array, high.array);
  return result;
}

}  // namespace shoal::test
