// Operators that run subgraphs.

#include <algorithm>

#include "core/error.h"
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
               const Inputs& in) { return branch->trace(in.values_from(first_capture)); };
  }
  return [first_capture, when_true = node.graph("then_branch"),
          when_false = node.graph("else_branch")](const Inputs& in) {
    return (in[0].item<bool>() ? when_true : when_false)->trace(in.values_from(first_capture));
  };
}

/// The body is traced once for each round, so the rounds fuse with each other and with what
/// follows.
Kernel build_loop(Node& node) {
  static constexpr std::int64_t most_rounds = 100'000;
  constexpr std::size_t first_carried = 2;
  if (node.input_count() < first_carried)
    fail("needs a trip count and a condition, if only omitted");
  const std::size_t carried = node.input_count() - first_carried;
  return [carried, body = node.graph("body"), results = node.output_count()](const Inputs& in) {
    const bool counted = in.find(0) != nullptr;
    const bool conditional = in.find(1) != nullptr;
    const std::int64_t rounds = counted ? in[0].item<std::int64_t>() : most_rounds + 1;
    // The body's inputs: the round, the condition, the carried values and the captures.
    Values state = in.values_from(first_carried);
    state.insert(state.begin(), {Value(), conditional ? in[1] : Array(true)});

    std::vector<std::vector<Array>> stacks(results - std::min(carried, results));
    for (std::int64_t round = 0; round < rounds; ++round) {
      if (conditional && !state[1].array().item<bool>()) break;
      if (round == most_rounds) unsupported("a loop has at most {} rounds", most_rounds);
      state[0] = constant_scalar(round);
      const Outputs made = body->trace(state);
      if (made.size() < 1 + carried + stacks.size()) fail("the body has too few outputs");
      std::copy_n(made.begin(), 1 + carried, state.begin() + 1);
      for (std::size_t at = 0; at < stacks.size(); ++at) {
        stacks[at].push_back(expand_dims(made[1 + carried + at].array(), {0}));
      }
    }
    const auto first = state.begin() + first_carried;
    Outputs outputs(first, first + static_cast<std::ptrdiff_t>(carried));
    for (const std::vector<Array>& stack : stacks) {
      if (stack.empty()) unsupported("a loop of no rounds cannot tell the shape of what it stacks");
      outputs.emplace_back(concatenate(stack));
    }
    return outputs;
  };
}

constexpr Operator operators[] = {
    {"If", build_if, 1, 1, any_number},
    {"Loop", build_loop, 0, any_number, any_number},
};

}  // namespace

std::span<const Operator> control_operators() { return operators; }

}  // namespace shoal::onnx
