// Exponentials and logarithms that keep their precision near zero, and their range far from it.

#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

Kernel build_expm1(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {expm1(in[0])}; };
}

Kernel build_log1p(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {log1p(in[0])}; };
}

Array log_add_exp(const Array& a, const Array& b) {
  const Array larger = maximum(a, b);
  return where(isinf(larger), larger, larger + log1p(exp(-abs(a - b))));
}

/// Each pass doubles the terms that an element covers. One shift for the whole axis would lose the
/// early terms to underflow.
Kernel build_running_log_sum(Node& node) {
  return [axis = node.integer("axis", 0)](const Inputs& in) -> Outputs {
    Array x = at_least_f32(in[0]);
    const int along = axis_of(x, axis);
    for (std::int64_t covered = 1; covered < x.shape(along); covered *= 2) {
      const Array later = log_add_exp(slice(x, along, covered, {}), slice(x, along, 0, -covered));
      x = concatenate({slice(x, along, 0, covered), later}, along);
    }
    return {astype(x, in[0].dtype())};
  };
}

constexpr Operator exponential_rows[] = {
    {"Expm1", build_expm1},
    {"Log1p", build_log1p},
    {"LogCumSumExp", build_running_log_sum},
};

}  // namespace

std::span<const Operator> exponential_operators() { return exponential_rows; }

}  // namespace shoal::onnx
