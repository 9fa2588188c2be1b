// `x[mask]`, which exporters write as GatherND(x, Transpose(NonZero(mask))).

#include "onnx/ops/operators.h"
#include "onnx/patterns/matcher.h"

namespace shoal::onnx {

/// The model has just waited for the mask, so a small `x` follows it to the host. What is computed
/// from it there, at lengths that the data decides, then costs a GPU no launches and no pipelines.
bool fuse_selection(const Matcher& match, Step& step) {
  const auto positions = match.unary(step.inputs[1], "Transpose", Matcher::any_readers);
  if (!positions || !match.unary(*positions, "NonZero", Matcher::any_readers)) return false;
  step.kernel = [gather = std::move(step.kernel)](const Inputs& in) -> Outputs {
    return {call(gather, {on_host_if_small(in[0]), in[1]})};
  };
  return true;
}

}  // namespace shoal::onnx
