// Fused kernels serve f32 and f16. Their composed forms serve f64, and very long rows.

#include "graph/tape.h"
#include "ops/common.h"
#include "ops/layers/layers.h"

namespace shoal {
namespace {

bool has_row_kernel(const Array& x, int axis) {
  return x.dtype() == DType::f32 && x.shape(axis) <= longest_fused_row;
}

Array composed_softmax(const Array& x, int axis) {
  const Array weights = exp(x - max(x, Axes{axis}, true));
  return weights / sum(weights, Axes{axis}, true);
}

Array normalize_rows(std::string_view function, const Array& x, const Array& weight,
                     const Array& bias, primitive::LayerNorm norm) {
  const Shape row{x.shape()[normalize_axis(function, -1, x.ndim())]};
  const DType dtype = float_type(common_type({x, weight, bias}));
  std::vector<Array> inputs{astype(x, real_type(dtype))};
  for (const Array& parameter : {weight, bias}) {
    if (parameter.ndim() > 0 && parameter.shape() != row && parameter.shape() != Shape{1}) {
      fail("{}: weight and bias must match the last axis: {} and {}", function,
           to_string(x.shape()), to_string(parameter.shape()));
    }
    const Array values = full(row, parameter, real_type(dtype));
    // A constant row is written out once, and not by a launch in every run.
    inputs.push_back(Node::of(values).uniform
                         ? Node::make(primitive::Contiguous{}, values.dtype(), row, {values})
                         : values);
  }
  // The gradient's kernel has no gradient of its own.
  if (has_row_kernel(inputs[0], -1) && !Tape::nested()) {
    return astype(Node::make(norm, DType::f32, x.shape(), std::move(inputs)), dtype);
  }
  const Array centred = norm.centred ? inputs[0] - mean(inputs[0], Axes{-1}, true) : inputs[0];
  const Array spread = sqrt(mean(square(centred), Axes{-1}, true) + norm.epsilon);
  return astype(centred / spread * inputs[1] + inputs[2], dtype);
}

}  // namespace

Array softmax(const Array& x, int axis) {
  axis = normalize_axis("softmax", axis, x.ndim());
  const DType dtype = float_type(x.dtype());
  if (x.size() == 0) return astype(x, dtype);
  const Array wide = astype(x, real_type(dtype));
  return astype(has_row_kernel(wide, axis)
                    ? Node::make(primitive::Softmax{axis}, DType::f32, x.shape(), {wide})
                    : composed_softmax(wide, axis),
                dtype);
}

Array layer_norm(const Array& x, const Array& weight, const Array& bias, double epsilon) {
  return normalize_rows("layer_norm", x, weight, bias, {epsilon});
}

Array rms_norm(const Array& x, const Array& weight, double epsilon) {
  return normalize_rows("rms_norm", x, weight, 0, {epsilon, false});
}

Array instance_norm(const Array& x, const Axes& axes, const Array& scale, const Array& shift,
                    double epsilon) {
  const Axes reduced = normalize_axes("instance_norm", axes, x.ndim());
  const DType dtype = float_type(common_type({x, scale, shift}));
  const Array wide = astype(x, real_type(dtype));
  const bool watched = Tape::watches(x) || Tape::watches(scale) || Tape::watches(shift);
  if (wide.dtype() != DType::f32 || watched || x.size() == 0 || reduced.empty() ||
      x.ndim() == max_rank) {
    const Array centred = wide - mean(wide, reduced, true);
    const Array variance = mean(square(centred), reduced, true);
    return astype(centred * (scale / sqrt(variance + epsilon)) + shift, dtype);
  }
  Shape each = x.shape();
  for (const int axis : reduced) each[axis] = 1;
  Shape both = each;
  both.insert(both.begin(), 2);
  const Array factors = Node::make(primitive::NormFactors{reduced, epsilon}, DType::f32,
                                   std::move(both), {wide, full(each, scale), full(each, shift)});
  return astype(wide * nth(factors, 0, 0) + nth(factors, 0, 1), dtype);
}

}  // namespace shoal
