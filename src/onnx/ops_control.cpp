// Operators that run subgraphs.

#include "onnx/operators.h"
#include "onnx/program.h"

namespace shoal::onnx {
namespace {

/// Only the chosen branch is traced. A condition that comes from constants and shapes is free; one
/// that comes from data has to be computed first.
Kernel build_if(Node& node) {
  const std::size_t first_capture = node.input_count();
  if (const Array* condition = node.constant_input(0)) {
    // The other branch may be invalid for these constants, which folding it would report.
    const bool chosen = condition->item<bool>();
    node.allow(chosen ? "else_branch" : "then_branch");
    return [first_capture, branch = node.graph(chosen ? "then_branch" : "else_branch")](
               const Inputs& in) { return branch->trace(in.from(first_capture)); };
  }
  return [first_capture, when_true = node.graph("then_branch"),
          when_false = node.graph("else_branch")](const Inputs& in) {
    return (in[0].item<bool>() ? when_true : when_false)->trace(in.from(first_capture));
  };
}

constexpr Operator operators[] = {
    {"If", build_if, 1, 1, any_number},
};

}  // namespace

std::span<const Operator> control_operators() { return operators; }

}  // namespace shoal::onnx
