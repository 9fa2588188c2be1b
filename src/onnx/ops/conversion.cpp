#include "onnx/ops/conversion.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <unordered_set>

#include "base/dtype.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Array wrap_integer(const Array& x, const ElementType& type) {
  // ONNX rounds a float on its way to fewer than 8 bits, and truncates it otherwise.
  const Array whole = astype(is_float(x.dtype()) && type.bits < 8 ? round(x) : x, DType::i32);
  const auto lowest = static_cast<int>(type.lowest());
  return astype(remainder(whole - lowest, 1 << type.bits) + lowest, type.dtype);
}

/// The power of two that each element of `x` reaches, within a range of exponents. Close to a
/// power, it may be one step off.
class Binades {
 public:
  Binades(const Array& x, int least, int most) : least_(least), most_(most), index_(0) {
    const Array exponent = log(maximum(abs(x), std::ldexp(1.0, least))) * std::numbers::log2e;
    index_ = astype(clip(exponent - least, 0, most - least), DType::i32);
  }

  /// 2 to the power of `factor * exponent + offset`, from a table, since `power` is not exact.
  [[nodiscard]] Array power_of_two(int factor, int offset) const {
    std::vector<float> table;
    for (int exponent = least_; exponent <= most_; ++exponent) {
      table.push_back(std::ldexp(1.0F, factor * exponent + offset));
    }
    return take(constant_vector(table), index_, 0);
  }

 private:
  int least_;
  int most_;
  Array index_;
};

Array round_float(const Array& x, const ElementType& type, bool saturate) {
  const double highest = type.highest();
  // What lies close to a power rounds to it from either side. No factor is subnormal, since a GPU
  // would take that for zero.
  const Binades binades(x, 1 - type.exponent_bias, std::ilogb(highest));
  const double steps = std::ldexp(1.0, type.mantissa_bits);
  const Array units = round(x * binades.power_of_two(-1, 1) * (steps / 2));
  Array nearest = units * (1 / steps) * binades.power_of_two(1, 0);
  if (type.encoding == Encoding::finite) {
    return where(isnan(x), 0, clip(nearest, -highest, highest));
  }
  if (type.bits > 8) return nearest;
  if (saturate) return clip(nearest, -highest, highest);
  const Array overflow = type.encoding == Encoding::ieee
                             ? sign(x) * std::numeric_limits<double>::infinity()
                             : Array(not_a_number);
  return where(greater(abs(nearest), highest), overflow, nearest);
}

Array round_to_power(const Array& x, const ElementType& type, Rounding rounding) {
  const Array size = abs(x);
  const Array guess = Binades(x, 1 - type.exponent_bias, type.exponent_bias).power_of_two(1, 0);
  const Array below = where(greater(guess, size), guess * 0.5,
                            where(less_equal(guess * 2.0, size), guess * 2.0, guess));
  Array result = below;
  if (rounding.to_power_of_two != Rounding::down) {
    const Array rises = rounding.to_power_of_two == Rounding::up ? greater(size, below)
                                                                 : greater_equal(size, below * 1.5);
    result = where(rises, below * 2.0, below);
  }
  if (rounding.saturate) return where(isnan(x), not_a_number, minimum(result, type.highest()));
  const Array within = logical_and(greater_equal(size, below), less_equal(size, type.highest()));
  return where(logical_and(within, greater(size, 0)), result, not_a_number);
}

}  // namespace

Value convert_to(const Array& x, const ElementType& type, Rounding rounding) {
  // As in ONNX Runtime, a float that is too large for 16 bits wraps.
  if (is_float(x.dtype()) && is_integer(type.dtype) && type.bits == 16) {
    return {astype(astype(x, DType::i32), type.dtype), type};
  }
  if (type.encoding == Encoding::native) return {astype(x, type.dtype), type};
  if (!type.is_narrow_float()) return {wrap_integer(x, type), type};
  const Array wide = astype(x, real_type(x.dtype()));
  return {
      astype(type.encoding == Encoding::power_of_two ? round_to_power(wide, type, rounding)
                                                     : round_float(wide, type, rounding.saturate),
             type.dtype),
      type};
}

Value unrounded(const Array& x, const ElementType& type) {
  return {astype(x, type.dtype == DType::f16 ? DType::f32 : type.dtype), type};
}

bool takes_f16(std::string_view op_type) {
  static const std::unordered_set<std::string_view> names = {"BitCast",        "Cast",
                                                             "CastLike",       "Concat",
                                                             "Expand",         "Flatten",
                                                             "Gather",         "GatherElements",
                                                             "GatherND",       "If",
                                                             "Loop",           "Reshape",
                                                             "Scan",           "SequenceConstruct",
                                                             "SequenceInsert", "Slice",
                                                             "Split",          "SplitToSequence",
                                                             "Squeeze",        "Tile",
                                                             "Transpose",      "Unsqueeze"};
  return names.contains(op_type);
}

}  // namespace shoal::onnx
