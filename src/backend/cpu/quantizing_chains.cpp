#include "backend/cpu/quantizing_chains.h"

#include <cstring>

#include "backend/cpu/simd/conversions.h"
#include "base/convert.h"

namespace shoal::cpu {
namespace {

struct Steps {
  const Expression& expression;
  const std::vector<int>& uses;

  [[nodiscard]] int argument(int step, int index) const {
    return expression.steps[step].arguments.at(index);
  }

  /// Whether `step` is `op` in f32, and has only one reader.
  [[nodiscard]] bool is_inner(int step, Op op) const {
    const Expression::Step& given = expression.steps[step];
    return given.op == op && given.dtype == DType::f32 && uses[step] == 1;
  }

  [[nodiscard]] bool is_zero_point(int step, DType codes) const {
    if (expression.steps[step].op != Op::scalar) return false;
    float value = 0;
    std::memcpy(&value, &expression.scalars[argument(step, 0)], sizeof value);
    const int code =
        codes == DType::u8 ? convert<std::uint8_t>(value) : convert<std::int8_t>(value);
    return static_cast<float>(code) == value;
  }
};

std::optional<Chain> chain_of(Conversion conversion, DType integers, std::array<int, 3> arguments,
                              std::vector<int> inner_steps) {
  const Function function = vector_function(conversion, integers);
  if (function == nullptr) return std::nullopt;
  return Chain{function, arguments, std::move(inner_steps)};
}

/// cast(round(x) + zero), where x may be a product or a quotient.
std::optional<Chain> to_codes(const Steps& steps, int cast) {
  const DType codes = steps.expression.steps[cast].dtype;
  const int sum = steps.argument(cast, 0);
  if (!steps.is_inner(sum, Op::add)) return std::nullopt;
  const int nearest = steps.argument(sum, 0);
  const int zero = steps.argument(sum, 1);
  if (!steps.is_inner(nearest, Op::round) || !steps.is_zero_point(zero, codes)) return std::nullopt;
  const int x = steps.argument(nearest, 0);
  const bool multiplies = steps.is_inner(x, Op::multiply);
  if (!multiplies && !steps.is_inner(x, Op::divide)) {
    return chain_of(Conversion::quantize, codes, {x, x, zero}, {sum, nearest});
  }
  return chain_of(multiplies ? Conversion::multiply_quantize : Conversion::divide_quantize, codes,
                  {steps.argument(x, 0), steps.argument(x, 1), zero}, {sum, nearest, x});
}

/// last(first(cast(codes), b), c).
std::optional<Chain> from_codes(const Steps& steps, int last, Op first, Conversion conversion) {
  const int inner = steps.argument(last, 0);
  if (!steps.is_inner(inner, first)) return std::nullopt;
  const int cast = steps.argument(inner, 0);
  if (!steps.is_inner(cast, Op::cast)) return std::nullopt;
  const int codes = steps.argument(cast, 0);
  return chain_of(conversion, steps.expression.steps[codes].dtype,
                  {codes, steps.argument(inner, 1), steps.argument(last, 1)}, {inner, cast});
}

}  // namespace

std::optional<Chain> quantizing_chain(const Expression& expression, const std::vector<int>& uses,
                                      int last) {
  const Steps steps{expression, uses};
  switch (expression.steps[last].op) {
    case Op::cast:
      return to_codes(steps, last);
    case Op::multiply:
      return from_codes(steps, last, Op::subtract, Conversion::dequantize);
    case Op::add:
      return from_codes(steps, last, Op::multiply, Conversion::widen_multiply_add);
    default:
      return std::nullopt;
  }
}

}  // namespace shoal::cpu
