#include "ops/elementwise.h"

#include <algorithm>
#include <limits>

#include "ops/autodiff/custom.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/complex_math.h"
#include "ops/layers/layers.h"

namespace shoal {
namespace {

/// `x` as an operand of type `dtype`. An integer that would wrap is a mistake, as in NumPy.
Array operand(std::string_view function, const Array& x, DType dtype, bool beside_typed_float) {
  if (is_integer(dtype) && side_of_range(x, dtype) != 0) {
    fail("{}: {} does not fit in {}", function, x.item<std::int64_t>(), name_of(dtype));
  }
  return beside_typed_float && x.dtype() != dtype ? astype(x, dtype) : promoted(x, dtype);
}

Array rounded(Op op, const Array& x) { return x.dtype() <= DType::i64 ? x : apply(op, {x}); }

Array classify(Op op, const Array& x) {
  return is_inexact(x.dtype()) ? apply(op, {x}) : zeros(x.shape(), DType::boolean);
}

Array real_or_complex(Op op, Array (*of_complex)(const Array&), const Array& x) {
  return is_complex(x.dtype()) ? of_complex(x) : apply(op, {x});
}

Array truth(const Array& x) { return astype(x, DType::boolean); }

void refuse_bool(std::string_view function, DType dtype) {
  if (dtype == DType::boolean) fail("{}: not defined for bool; use a logical function", function);
}

}  // namespace

int side_of_range(const Array& x, DType dtype) {
  const std::optional<Number>& number = Node::of(x).number;
  if (!number) return 0;
  return visit_dtype(dtype, [&]<class T>(T) {
    const auto side = []<class Value>(Value value) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<Value, bool>) {
        using Limits = std::numeric_limits<T>;
        if (value < static_cast<Value>(Limits::min())) return -1;
        if constexpr (std::is_integral_v<Value>) {
          return int{sizeof(T) < 8 && value > static_cast<Value>(Limits::max())};
        } else {
          // The largest integers of 64 bits round up as doubles.
          const auto largest = static_cast<Value>(Limits::max());
          return int{sizeof(T) < 8 ? value > largest : value >= largest};
        }
      }
      return 0;
    };
    return std::visit(side, *number);
  });
}

Array apply(Op op, std::initializer_list<Array> arguments) {
  const OpInfo& info = info_of(op);
  const DType dtype =
      info.domain == OpDomain::floats ? common_float_type(arguments) : common_type(arguments);
  if (is_complex(dtype)) return apply_complex(op, arguments, dtype);
  if (info.domain == OpDomain::integers && is_float(dtype)) {
    fail("{}: not defined for {}", info.name, name_of(dtype));
  }

  const bool typed = std::ranges::any_of(arguments, is_typed_float);
  Shape shape;
  std::vector<Array> inputs;
  for (const Array& argument : arguments) {
    shape =
        inputs.empty() ? argument.shape() : broadcast_shapes(info.name, shape, argument.shape());
    inputs.push_back(operand(info.name, argument, dtype, typed));
  }
  const DType result = info.result == OpResult::boolean ? DType::boolean : dtype;
  return Node::make(primitive::Elementwise{op}, result, std::move(shape), std::move(inputs));
}

Array astype(const Array& x, DType dtype) {
  if (x.dtype() == dtype && !is_weak(x) && !Node::of(x).number) return x;
  if (is_complex(x.dtype()) || is_complex(dtype)) return cast_complex(x, dtype, astype);
  if (const std::optional<Number>& number = Node::of(x).number) {
    return scalar_constant(*number, dtype);
  }
  return Node::make(primitive::Elementwise{Op::cast}, dtype, x.shape(),
                    {is_weak(x) && dtype == DType::f64 ? in_double(x) : x});
}

Array negative(const Array& x) {
  refuse_bool("negative", x.dtype());
  return apply(Op::negative, {x});
}

Array abs(const Array& x) { return apply(Op::abs, {x}); }
Array sign(const Array& x) { return real_or_complex(Op::sign, complex_sign, x); }
Array square(const Array& x) { return multiply(x, x); }
Array floor(const Array& x) { return rounded(Op::floor, x); }
Array ceil(const Array& x) { return rounded(Op::ceil, x); }
Array round(const Array& x) { return rounded(Op::round, x); }
Array sqrt(const Array& x) { return real_or_complex(Op::sqrt, complex_sqrt, x); }
Array exp(const Array& x) { return real_or_complex(Op::exp, complex_exp, x); }
Array log(const Array& x) { return real_or_complex(Op::log, complex_log, x); }
Array log2(const Array& x) { return real_or_complex(Op::log2, complex_log2, x); }
Array log10(const Array& x) { return real_or_complex(Op::log10, complex_log10, x); }
Array expm1(const Array& x) { return real_or_complex(Op::expm1, complex_expm1, x); }
Array log1p(const Array& x) { return real_or_complex(Op::log1p, complex_log1p, x); }
Array sin(const Array& x) { return real_or_complex(Op::sin, complex_sin, x); }
Array cos(const Array& x) { return real_or_complex(Op::cos, complex_cos, x); }
Array arctan(const Array& x) { return real_or_complex(Op::arctan, complex_arctan, x); }
Array tanh(const Array& x) { return real_or_complex(Op::tanh, complex_tanh, x); }
Array erf(const Array& x) { return apply(Op::erf, {x}); }
Array sigmoid(const Array& x) { return apply(Op::sigmoid, {x}); }
Array relu(const Array& x) { return maximum(x, false, Tie::second); }
Array gelu(const Array& x) { return apply(Op::gelu, {x}); }
Array gelu_tanh(const Array& x) { return apply(Op::gelu_tanh, {x}); }
Array isnan(const Array& x) { return classify(Op::isnan, x); }
Array isinf(const Array& x) { return classify(Op::isinf, x); }
Array isfinite(const Array& x) { return logical_not(logical_or(isnan(x), isinf(x))); }
Array logical_not(const Array& x) { return equal(truth(x), false); }

Array bitwise_not(const Array& x) {
  if (!is_integer(x.dtype()) && x.dtype() != DType::boolean) {
    fail("bitwise_not: not defined for {}", name_of(x.dtype()));
  }
  return bitwise_xor(x, astype(-1, x.dtype()));
}

Array add(const Array& a, const Array& b) { return apply(Op::add, {a, b}); }

Array subtract(const Array& a, const Array& b) {
  refuse_bool("subtract", common_type({a, b}));
  return apply(Op::subtract, {a, b});
}

Array multiply(const Array& a, const Array& b) { return apply(Op::multiply, {a, b}); }
Array divide(const Array& a, const Array& b) { return apply(Op::divide, {a, b}); }
Array floor_divide(const Array& a, const Array& b) { return apply(Op::floor_divide, {a, b}); }
Array remainder(const Array& a, const Array& b) { return apply(Op::remainder, {a, b}); }
Array fmod(const Array& a, const Array& b) { return apply(Op::fmod, {a, b}); }

Array power(const Array& a, const Array& b) {
  const DType dtype = common_type({a, b});
  if (is_complex(dtype)) return complex_power(a, b, dtype);
  if (is_integer(dtype) && is_signed_integer(b.dtype()) &&
      (b.size() == 1 ? less(b, 0) : any(less(b, 0))).item<bool>()) {
    fail("power: an integer cannot be raised to a negative integer; make either a float");
  }
  // Models square and cube through this function, and products are faster and more exact.
  if (Node::of(b).constant && b.ndim() == 0) {
    const auto exponent = b.item<double>();
    const Array base = promoted(a, dtype);
    if (exponent == 2) return square(base);
    if (exponent == 3) return square(base) * base;
  }
  return apply(Op::power, {a, b});
}

Array arctan2(const Array& a, const Array& b) { return apply(Op::arctan2, {a, b}); }
Array copysign(const Array& a, const Array& b) { return apply(Op::copysign, {a, b}); }
Array maximum(const Array& a, const Array& b) { return apply(Op::maximum, {a, b}); }
Array minimum(const Array& a, const Array& b) { return apply(Op::minimum, {a, b}); }
Array logical_and(const Array& a, const Array& b) { return minimum(truth(a), truth(b)); }
Array logical_or(const Array& a, const Array& b) { return maximum(truth(a), truth(b)); }
Array logical_xor(const Array& a, const Array& b) { return not_equal(truth(a), truth(b)); }
Array bitwise_and(const Array& a, const Array& b) { return apply(Op::bitwise_and, {a, b}); }
Array bitwise_or(const Array& a, const Array& b) { return apply(Op::bitwise_or, {a, b}); }
Array bitwise_xor(const Array& a, const Array& b) { return apply(Op::bitwise_xor, {a, b}); }

Array left_shift(const Array& a, const Array& b) {
  refuse_bool("left_shift", common_type({a, b}));
  return apply(Op::left_shift, {a, b});
}

Array right_shift(const Array& a, const Array& b) {
  refuse_bool("right_shift", common_type({a, b}));
  return apply(Op::right_shift, {a, b});
}

Array where(const Array& condition, const Array& a, const Array& b) {
  const DType dtype = common_type({a, b});
  Shape shape =
      broadcast_shapes("where", condition.shape(), broadcast_shapes("where", a.shape(), b.shape()));
  if (is_complex(dtype)) {
    return from_pairs(where(expand_dims(condition, {-1}), as_pairs(promoted(a, dtype)),
                            as_pairs(promoted(b, dtype))));
  }
  const bool typed = is_typed_float(a) || is_typed_float(b);
  return Node::make(
      primitive::Elementwise{Op::where}, dtype, std::move(shape),
      {truth(condition), operand("where", a, dtype, typed), operand("where", b, dtype, typed)});
}

Array clip(const Array& x, const std::optional<Array>& low, const std::optional<Array>& high) {
  const Array raised = low ? maximum(x, *low, Tie::first) : x;
  return high ? minimum(raised, *high, Tie::first) : raised;
}

}  // namespace shoal
