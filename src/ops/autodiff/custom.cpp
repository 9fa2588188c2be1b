#include "ops/autodiff/custom.h"

#include "ops/common.h"
#include "ops/elementwise.h"
#include "ops/indexing/scatter.h"

namespace shoal {
namespace {

Gradients routed(const Array& to_first, const Array& g) {
  return {where(to_first, g, 0), where(to_first, 0, g)};
}

/// For a function that picks `a` where `covers(a, b)`, which holds at a tie and not beside NaN.
Array with_tie(Array result, const Array& a, const Array& b, Tie tie,
               Array (*covers)(const Array&, const Array&)) {
  return with_gradient(std::move(result), {a, b}, [=](const Backward& step) {
    const std::vector<Array>& in = step.inputs;
    if (tie == Tie::first) return routed(covers(in[0], in[1]), step.cotangent);
    Gradients gradients = routed(covers(in[1], in[0]), step.cotangent);
    std::swap(gradients[0], gradients[1]);
    return gradients;
  });
}

}  // namespace

Array with_slope(Array result, const Array& x, const std::function<Array(const Array&)>& slope) {
  if (Tape::current() == nullptr) return result;
  return with_gradient(std::move(result), {x}, [slope](const Backward& step) -> Gradients {
    const Array& a = step.inputs[0];
    return {step.cotangent * slope(astype(a, wide_type(a.dtype())))};
  });
}

Array norm_root(const Array& total, double p) {
  return with_slope(p == 2 ? sqrt(total) : power(total, 1 / p), total, [p](const Array& a) {
    const Array is_zero = equal(a, 0);
    return where(is_zero, 0, power(where(is_zero, 1, a), 1 / p - 1) / p);
  });
}

Array maximum(const Array& a, const Array& b, Tie tie) {
  if (is_integer(a.dtype()) && is_integer(b.dtype()) && side_of_range(b, a.dtype()) < 0) return a;
  return with_tie(maximum(a, b), a, b, tie, greater_equal);
}

Array minimum(const Array& a, const Array& b, Tie tie) {
  if (is_integer(a.dtype()) && is_integer(b.dtype()) && side_of_range(b, a.dtype()) > 0) return a;
  return with_tie(minimum(a, b), a, b, tie, less_equal);
}

Array clip(const Array& x, const Array& low, const Array& high, Tie tie) {
  return minimum(maximum(x, low, tie), high, tie);
}

Array with_shared_ties(Array result, const Array& x, const Array& indices, const Array& updates,
                       int axis) {
  return with_gradient(std::move(result), {x, updates}, [=](const Backward& step) -> Gradients {
    const Array& y = step.result;
    const auto gives = [&](const Array& source, const Array& extreme) {
      return astype(logical_or(equal(source, extreme), isnan(source)), wide_type(y.dtype()));
    };
    const Array kept = gives(step.inputs[0], y);
    const Array taken = gives(step.inputs[1], take(y, indices, axis));
    const Array share = step.cotangent / (kept + scatter_sum(taken, indices, axis, y.shape(axis)));
    return {kept * share, taken * take(share, indices, axis)};
  });
}

}  // namespace shoal
