#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/dtype.h"

// Every elementwise function, declared once:
//   name, argument count, the types it computes in, its result, its C++ form, its WGSL form.
// The forms are expressions in a and b. In WGSL, `$T` stands for the type that they are computed
// in, and the 64-bit integers call NAME_long instead. The helpers are in scalar_math.h and
// shaders/math_*.wgsl.
#define SHOAL_ELEMENTWISE_TABLE(ROW)                                                     \
  ROW(negative, 1, any, same, -a, "negative_$T(a)")                                      \
  ROW(abs, 1, any, same, magnitude(a), "abs(a)")                                         \
  ROW(sign, 1, any, same, signum(a), "sign_$T(a)")                                       \
  ROW(floor, 1, floats, same, std::floor(a), "floor(a)")                                 \
  ROW(ceil, 1, floats, same, std::ceil(a), "ceil(a)")                                    \
  ROW(round, 1, floats, same, std::nearbyint(a), "round(a)")                             \
  ROW(sqrt, 1, floats, same, std::sqrt(a), "sqrt(a)")                                    \
  ROW(exp, 1, floats, same, std::exp(a), "exp(a)")                                       \
  ROW(log, 1, floats, same, std::log(a), "log_f32(a)")                                   \
  ROW(log2, 1, floats, same, std::log2(a), "log2_f32(a)")                                \
  ROW(log10, 1, floats, same, std::log10(a), "log10_f32(a)")                             \
  ROW(expm1, 1, floats, same, std::expm1(a), "expm1_f32(a)")                             \
  ROW(log1p, 1, floats, same, std::log1p(a), "log1p_f32(a)")                             \
  ROW(sin, 1, floats, same, std::sin(a), "sin_f32(a)")                                   \
  ROW(cos, 1, floats, same, std::cos(a), "cos_f32(a)")                                   \
  ROW(arctan, 1, floats, same, std::atan(a), "arctan_f32(a)")                            \
  ROW(tanh, 1, floats, same, std::tanh(a), "tanh_f32(a)")                                \
  ROW(erf, 1, floats, same, std::erf(a), "erf_f32(a)")                                   \
  ROW(sigmoid, 1, floats, same, 1 / (1 + std::exp(-a)), "sigmoid_f32(a)")                \
  ROW(gelu, 1, floats, same, std::erfc(-a / std::numbers::sqrt2) * a / 2, "gelu_f32(a)") \
  ROW(gelu_tanh, 1, floats, same, gelu_by_tanh(a), "gelu_tanh_f32(a)")                   \
  ROW(isnan, 1, floats, boolean, std::isnan(a), "is_nan_$T(a)")                          \
  ROW(isinf, 1, floats, boolean, std::isinf(a), "is_inf_$T(a)")                          \
  ROW(add, 2, any, same, a + b, "a + b")                                                 \
  ROW(subtract, 2, any, same, a - b, "a - b")                                            \
  ROW(multiply, 2, any, same, (a * b), "a * b")                                          \
  ROW(divide, 2, floats, same, a / b, "a / b")                                           \
  ROW(floor_divide, 2, any, same, floored_quotient(a, b), "floor_divide_$T(a, b)")       \
  ROW(remainder, 2, any, same, floored_remainder(a, b), "remainder_$T(a, b)")            \
  ROW(fmod, 2, any, same, truncated_remainder(a, b), "fmod_$T(a, b)")                    \
  ROW(power, 2, any, same, raised(a, b), "power_$T(a, b)")                               \
  ROW(arctan2, 2, floats, same, std::atan2(a, b), "arctan2_f32(a, b)")                   \
  ROW(copysign, 2, floats, same, std::copysign(a, b), "with_sign_of(a, b)")              \
  ROW(nextafter, 2, floats, same, std::nextafter(a, b), "nextafter_f32(a, b)")           \
  ROW(bitwise_and, 2, integers, same, (a & b), "a & b")                                  \
  ROW(bitwise_or, 2, integers, same, a | b, "a | b")                                     \
  ROW(bitwise_xor, 2, integers, same, a ^ b, "a ^ b")                                    \
  ROW(left_shift, 2, integers, same, shifted_left(a, b), "left_shift_$T(a, b)")          \
  ROW(right_shift, 2, integers, same, shifted_right(a, b), "right_shift_$T(a, b)")       \
  ROW(maximum, 2, any, same, larger(a, b), "maximum_$T(a, b)")                           \
  ROW(minimum, 2, any, same, smaller(a, b), "minimum_$T(a, b)")                          \
  ROW(equal, 2, any, boolean, a == b, "ordered_$T(a, b) && a == b")                      \
  ROW(less, 2, any, boolean, a < b, "ordered_$T(a, b) && a < b")                         \
  ROW(less_equal, 2, any, boolean, a <= b, "ordered_$T(a, b) && a <= b")

namespace shoal {

enum class Op : std::uint8_t {
#define SHOAL_ROW(name, ...) name,
  SHOAL_ELEMENTWISE_TABLE(SHOAL_ROW)
#undef SHOAL_ROW
  // These two mix types, so each back end spells them out.
  cast,
  where,
  // Where an expression's values come from.
  input,
  scalar,
  product,
};

enum class OpDomain : std::uint8_t { any, floats, integers };
enum class OpResult : std::uint8_t { same, boolean };

struct OpInfo {
  std::string_view name;
  int arity = 0;
  OpDomain domain = OpDomain::any;
  OpResult result = OpResult::same;
  std::string_view wgsl = {};
};

const OpInfo& info_of(Op op);

/// The bytes of the value that leaves any other as it is under add, multiply, maximum or minimum.
std::uint64_t identity_bits(Op op, DType dtype);

/// Fused elementwise functions. Each step uses earlier ones, and the last is the result.
struct Expression {
  static constexpr int max_scalars = 16;
  static constexpr int max_functions = 48;

  struct Step {
    Op op;
    DType dtype;
    /// Earlier steps. For `input`, a position in the launch's inputs; for `scalar`, in `scalars`.
    std::array<int, 3> arguments = {};

    bool operator==(const Step&) const = default;
  };

  std::vector<Step> steps;
  /// Each holds one element's bytes. They are parameters, so their values cost no new pipeline.
  std::vector<std::uint64_t> scalars;

  bool operator==(const Expression&) const = default;
};

}  // namespace shoal
