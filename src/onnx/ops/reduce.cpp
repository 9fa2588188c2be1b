// Reductions, and the softmax family.

#include <limits>

#include "base/dtype.h"
#include "onnx/ops/operators.h"
#include "ops/autodiff/custom.h"

namespace shoal::onnx {
namespace {

/// The axes are optional only to match the array functions.
using Reduction = Array (*)(const Array&, const std::optional<Axes>&, bool keepdims);

/// The largest value of a type, or the smallest.
Array extreme(DType dtype, bool largest) {
  return visit_dtype(dtype, [&]<class T>(T) -> Array {
    if constexpr (std::is_integral_v<T>) {
      return largest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    } else {
      return (largest ? 1 : -1) * std::numeric_limits<double>::infinity();
    }
  });
}

/// Unlike in NumPy, the maximum and minimum of nothing are defined.
template <bool is_max>
Array bound(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  if (x.size() > 0) return is_max ? max(x, axes, keepdims) : min(x, axes, keepdims);
  return full(sum(x, axes, keepdims).shape(), extreme(x.dtype(), !is_max), x.dtype());
}

Array sum_of_magnitudes(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return sum(abs(x), axes, keepdims);
}

Array sum_of_squares(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return sum(square(at_least_f32(x)), axes, keepdims);
}

Array euclidean_norm(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return norm_root(sum_of_squares(x, axes, keepdims));
}

Array log_of_sum(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return log(sum(at_least_f32(x), axes, keepdims));
}

Array log_sum_exp(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  const Array peak = bound<true>(x, axes, true);
  const Array shift = where(isinf(peak), 0, peak);
  const Array total = log_of_sum(exp(x - shift), axes, keepdims);
  return total + reshape(shift, total.shape());
}

Kernel reduction_kernel(Node& node, Reduction reduce) {
  const bool keepdims = node.flag("keepdims", true);
  const bool none_if_empty = node.flag("noop_with_empty_axes");
  return [=, axes = node.list("axes", 1)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Axes listed = axes_of(axes.find(in).value_or(Shape()), x.ndim());
    const bool all = listed.empty() && !none_if_empty;
    return {astype(reduce(x, all ? axes_from(x, 0) : listed, keepdims), x.dtype())};
  };
}

template <Reduction reduce>
Kernel reduction(Node& node) {
  return reduction_kernel(node, reduce);
}

template <Array (*search)(const Array&, int, bool)>
Kernel position_of(Node& node) {
  const std::int64_t axis = node.integer("axis", 0);
  const bool keepdims = node.flag("keepdims", true);
  const bool last = node.flag("select_last_index");
  return [=](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const int along = axis_of(x, axis);
    if (!last) return {search(x, along, keepdims)};
    return {(x.shape(along) - 1) - search(slice(x, along, {}, {}, -1), along, keepdims)};
  };
}

template <Array (*scan)(const Array&, int), int identity>
Kernel running(Node& node) {
  return [exclusive = node.flag("exclusive"),
          step = node.flag("reverse") ? -1 : 1](const Inputs& in) -> Outputs {
    const int axis = axis_of(in[0], in[1].item<std::int64_t>());
    Array terms = slice(in[0], axis, {}, {}, step);
    if (exclusive && terms.size() > 0) {
      terms = pad_along(slice(terms, axis, 0, -1), axis, 1, 0, PadMode::constant, identity);
    }
    return {astype(slice(scan(terms, axis), axis, {}, {}, step), terms.dtype())};
  };
}

Array log_softmax(const Array& x, int axis) {
  const Array wide = at_least_f32(x);
  const Array shifted = wide - bound<true>(wide, Axes{axis}, true);
  // The maximum's own term is 1, which would swamp the others if they were added to it.
  const Array is_peak = equal(shifted, 0);
  const Array ties = sum(is_peak, Axes{axis}, true) - 1;
  const Array others = sum(where(is_peak, 0, exp(shifted)), Axes{axis}, true) + ties;
  return astype(shifted - log1p(others), x.dtype());
}

Array hardmax(const Array& x, int axis) {
  return astype(equal(argmax(x, axis, true), positions(x, axis)), x.dtype());
}

/// Before opset 13, these work on all the axes from `axis` on, as one.
template <Array (*function)(const Array&, int)>
Kernel softmax_like(Node& node) {
  const bool joins_axes = node.opset() < 13;
  const std::int64_t axis = node.integer("axis", joins_axes ? 1 : -1);
  return [=](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const int along = axis_of(x, axis);
    if (!joins_axes || along == x.ndim() - 1) return {function(x, along)};
    return {reshape(function(as_matrix(x, along), 1), x.shape())};
  };
}

template <Reduction reduce>
Kernel global_pool(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {reduce(in[0], axes_from(in[0], 2), true)}; };
}

Kernel build_global_lp_pool(Node& node) {
  const auto p = static_cast<double>(bounded("p", node.integer("p", 2), 1));
  return [p](const Inputs& in) -> Outputs {
    return {norm_root(sum(power(abs(in[0]), p), axes_from(in[0], 2), true), p)};
  };
}

constexpr Operator reduce_rows[] = {
    {"ArgMax", position_of<argmax>},
    {"ArgMin", position_of<argmin>},
    {"CumProd", running<cumprod, 1>, 2},
    {"CumSum", running<cumsum, 0>, 2},
    {"GlobalAveragePool", global_pool<mean>},
    {"GlobalLpPool", build_global_lp_pool},
    {"GlobalMaxPool", global_pool<max>},
    {"Hardmax", softmax_like<hardmax>},
    {"LogSoftmax", softmax_like<log_softmax>},
    {"ReduceL1", reduction<sum_of_magnitudes>, 1, 2},
    {"ReduceL2", reduction<euclidean_norm>, 1, 2},
    {"ReduceLogSum", reduction<log_of_sum>, 1, 2},
    {"ReduceLogSumExp", reduction<log_sum_exp>, 1, 2},
    {"ReduceMax", reduction<bound<true>>, 1, 2},
    {"ReduceMean", reduction<mean>, 1, 2},
    {"ReduceMin", reduction<bound<false>>, 1, 2},
    {"ReduceProd", reduction<prod>, 1, 2},
    {"ReduceSum", reduction<sum>, 1, 2},
    {"ReduceSumSquare", reduction<sum_of_squares>, 1, 2},
    {"Softmax", softmax_like<softmax>},
};

}  // namespace

std::span<const Operator> reduce_operators() { return reduce_rows; }

}  // namespace shoal::onnx
