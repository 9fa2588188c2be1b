#include <algorithm>
#include <limits>
#include <utility>

#include "ops/common.h"
#include "ops/complex.h"

namespace shoal {
namespace {

/// No kernel multiplies complex numbers, so each round multiplies one half by the other.
Array complex_product(const Array& x, const Axes& axes, bool keepdims) {
  Array result = x;
  for (const int axis : axes) {
    while (result.shape(axis) != 1) {
      const std::int64_t length = result.shape(axis);
      const std::int64_t half = length / 2;
      result =
          length == 0
              ? pad_along(result, axis, 0, 1, PadMode::constant, 1)
              : concatenate({slice(result, axis, 0, half) * slice(result, axis, half, 2 * half),
                             slice(result, axis, 2 * half, {})},
                            axis);
    }
  }
  return keepdims ? result : squeeze(result, axes);
}

Array reduce(std::string_view function, const Array& x, const std::optional<Axes>& axes,
             bool keepdims, Op op, DType result_type, bool mean = false) {
  const Axes reduced =
      axes ? normalize_axes(function, *axes, x.ndim()) : Axes(row_major_order(x.ndim()));
  if (is_complex(x.dtype())) {
    if (op == Op::multiply) return complex_product(x, reduced, keepdims);
    if (op != Op::add) refuse_complex(function);
    return from_pairs(
        reduce(function, as_pairs(x), reduced, keepdims, op, real_type(x.dtype()), mean));
  }
  if (reduced.empty()) return promoted(x, result_type);
  Shape shape = x.shape();
  bool over_nothing = false;
  for (const int axis : reduced) over_nothing |= std::exchange(shape[axis], 1) == 0;
  if (over_nothing && (op == Op::maximum || op == Op::minimum)) {
    fail("{}: an axis of {} is empty, and has no extreme", function, to_string(x.shape()));
  }

  const bool widens = op == Op::add && result_type == DType::i64 && !over_nothing;
  const std::int64_t count = x.size() / std::max<std::int64_t>(element_count(shape), 1);
  const DType wide = widens ? accumulator_type(x.dtype(), count) : wide_type(result_type);
  const Array identity =
      mean ? Array(std::numeric_limits<double>::quiet_NaN()) : op == Op::multiply;
  const Array result = over_nothing ? full(shape, identity, wide)
                                    : Node::make(primitive::Reduce{op, reduced, mean}, wide, shape,
                                                 {promoted(x, wide)});
  return promoted(keepdims ? result : squeeze(result, reduced), result_type);
}

Array first_position(std::string_view function, const Array& x, int axis, bool keepdims, Op op) {
  axis = normalize_axis(function, axis, x.ndim());
  const Array extreme = reduce(function, x, Axes{axis}, true, op, x.dtype());
  const std::int64_t length = x.shape(axis);
  Shape along(x.ndim(), 1);
  along[axis] = length;
  // f32 has vector kernels on every device, and counts exactly this far.
  const DType counter = length <= 1 << 24 ? DType::f32 : DType::i64;
  const Array positions = reshape(arange(0, length, 1, counter), along);
  const Array found =
      is_float(x.dtype()) ? logical_or(equal(x, extreme), isnan(x)) : equal(x, extreme);
  return astype(min(where(found, positions, length), Axes{axis}, keepdims), DType::i64);
}

}  // namespace

Array sum(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return reduce("sum", x, axes, keepdims, Op::add, total_type(x.dtype()));
}

Array wrapping_sum(const Array& x, const Axes& axes) {
  return reduce("sum", x, axes, false, Op::add, x.dtype());
}

Array prod(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return reduce("prod", x, axes, keepdims, Op::multiply, total_type(x.dtype()));
}

Array mean(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  const DType dtype = common_float_type({x});
  if (is_inexact(x.dtype()) || is_64_bit_integer(x.dtype())) {
    return reduce("mean", x, axes, keepdims, Op::add, dtype, true);
  }
  // The sum of narrower integers is exact, and needs no f64 on a GPU.
  const Array total = reduce("mean", x, axes, keepdims, Op::add, DType::i64);
  return promoted(total, dtype) / (x.size() / std::max<std::int64_t>(total.size(), 1));
}

Array max(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return reduce("max", x, axes, keepdims, Op::maximum, x.dtype());
}

Array min(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return reduce("min", x, axes, keepdims, Op::minimum, x.dtype());
}

Array all(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return reduce("all", astype(x, DType::boolean), axes, keepdims, Op::multiply, DType::boolean);
}

Array any(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return logical_not(reduce("any", logical_not(x), axes, keepdims, Op::multiply, DType::boolean));
}

Array argmax(const Array& x, int axis, bool keepdims) {
  return first_position("argmax", x, axis, keepdims, Op::maximum);
}

Array argmin(const Array& x, int axis, bool keepdims) {
  return first_position("argmin", x, axis, keepdims, Op::minimum);
}

}  // namespace shoal
