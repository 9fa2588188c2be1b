// Operators that run subgraphs.

#include <algorithm>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "onnx/program.h"
#include "onnx/proto/proto.h"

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

Outputs run_body(const Program& body, const Values& inputs, std::size_t least_outputs) {
  Outputs made = body.trace(inputs);
  if (made.size() < least_outputs) fail("the body has too few outputs");
  return made;
}

/// What the rounds of a body have given for one output.
class Gathered {
 public:
  void add(const Value& value) {
    items_.push_back(value.array());
    type_ = &value.type();
  }

  [[nodiscard]] Value sequence() const { return Value::of_sequence(items_, type_); }

  /// The first `count` along a new axis.
  [[nodiscard]] Value stacked(std::int64_t count, std::int64_t axis = 0,
                              bool backwards = false) const {
    const int along = normalize_axis("axis", axis, items_.front().ndim() + 1);
    const Array all = slice(stack(items_, along), along, 0, count);
    return {backwards ? slice(all, along, {}, {}, -1) : all, *type_};
  }

 private:
  Sequence items_;
  const ElementType* type_ = nullptr;
};

/// A stack of none of what a body declares, if it declares a type. As in ONNX Runtime, a length
/// that it leaves free is 0.
Value empty_stack(const ValueInfoProto& declared) {
  if (declared.elem_type == 0) return {};
  Shape shape = {0};
  for (const Dim& dim : declared.dims.value_or(std::vector<Dim>()))
    shape.push_back(dim.length.value_or(0));
  const ElementType& type = element_type(declared.elem_type);
  return {zeros(shape, type.dtype), type};
}

/// The body is traced once for each round, so the rounds fuse with each other and with what
/// follows.
Kernel build_loop(Node& node) {
  constexpr std::size_t first_carried = 2;
  if (node.input_count() < first_carried)
    fail("needs a trip count and a condition, if only omitted");
  const std::size_t carried = node.input_count() - first_carried;
  const std::vector<ValueInfoProto>& declared = node.graph_outputs("body");
  Values empty_stacks;
  for (std::size_t at = carried; at < node.output_count(); ++at) {
    empty_stacks.push_back(at + 1 < declared.size() ? empty_stack(declared[at + 1]) : Value());
  }
  return [carried, empty_stacks, body = node.graph("body")](const Inputs& in) {
    const bool counted = in.find(0) != nullptr;
    const bool conditional = in.find(1) != nullptr;
    const std::int64_t rounds =
        counted ? in[0].item<std::int64_t>() : std::numeric_limits<std::int64_t>::max();
    if (!conditional) limit_rounds("a loop", rounds);
    // The body's inputs: the round, the condition, the carried values and the captures.
    Values state = in.values_from(first_carried);
    state.insert(state.begin(), {Value(), conditional ? in[1] : Array(true)});

    std::vector<Gathered> stacks(empty_stacks.size());
    const auto run_round = [&](std::int64_t round) {
      state[0] = constant_scalar(round);
      Outputs made = run_body(*body, state, 1 + carried + stacks.size());
      for (std::size_t at = 0; at < stacks.size(); ++at) stacks[at].add(made[1 + carried + at]);
      return made;
    };
    std::int64_t round = 0;
    for (; round < rounds && (!conditional || state[1].array().item<bool>()); ++round) {
      limit_rounds("a loop", round + 1);
      std::copy_n(run_round(round).begin(), 1 + carried, state.begin() + 1);
    }
    const auto first = state.begin() + first_carried;
    Outputs outputs(first, first + static_cast<std::ptrdiff_t>(carried));
    const bool is_declared = std::ranges::all_of(empty_stacks, &Value::find_array);
    // Only for its shapes.
    if (round == 0 && !is_declared) run_round(0);
    for (std::size_t at = 0; at < stacks.size(); ++at) {
      outputs.push_back(round == 0 && is_declared ? empty_stacks[at] : stacks[at].stacked(round));
    }
    return outputs;
  };
}

/// The inputs are states and then what is scanned; the outputs, states and then what is stacked.
class Scan {
 public:
  explicit Scan(Node& node) : body_(node.graph("body")) {
    const auto scanned =
        static_cast<std::size_t>(bounded("num_scan_inputs", node.integer("num_scan_inputs"), 1));
    if (scanned > node.input_count()) fail("'num_scan_inputs' is more than its inputs");
    states_ = node.input_count() - scanned;
    const std::size_t stacked = node.output_count() - std::min(states_, node.output_count());
    const auto listed = [&](std::string_view name, std::size_t count) {
      Shape values = node.integers(name).value_or(Shape(count));
      require_count(name, values.size(), count);
      return values;
    };
    input_axes_ = listed("scan_input_axes", scanned);
    input_directions_ = listed("scan_input_directions", scanned);
    output_axes_ = listed("scan_output_axes", stacked);
    output_directions_ = listed("scan_output_directions", stacked);
  }

  Outputs operator()(const Inputs& in) const {
    const std::int64_t rounds = in[states_].shape(axis_of(in[states_], input_axes_[0]));
    limit_rounds("a scan", rounds);
    Values given = in.values_from(0);
    std::vector<Gathered> stacks(output_axes_.size());
    // With nothing to scan, a round on zeros finds the shapes.
    for (std::int64_t round = 0; round < std::max<std::int64_t>(rounds, 1); ++round) {
      for (std::size_t at = 0; at < input_axes_.size(); ++at) {
        const Value& whole = in.value(states_ + at);
        given[states_ + at] = {part(whole.array(), at, round, rounds), whole.type()};
      }
      const Outputs made = run_body(*body_, given, states_ + stacks.size());
      if (rounds > 0) std::copy_n(made.begin(), states_, given.begin());
      for (std::size_t at = 0; at < stacks.size(); ++at) stacks[at].add(made[states_ + at]);
    }
    given.resize(states_);
    for (std::size_t at = 0; at < stacks.size(); ++at) {
      given.push_back(stacks[at].stacked(rounds, output_axes_[at], output_directions_[at] != 0));
    }
    return given;
  }

 private:
  [[nodiscard]] Array part(const Array& x, std::size_t input, std::int64_t round,
                           std::int64_t rounds) const {
    const int axis = axis_of(x, input_axes_[input]);
    if (x.shape(axis) != rounds) fail("its inputs have {} and {} rounds", rounds, x.shape(axis));
    if (rounds == 0) return zeros(sum(x, Axes{axis}).shape(), x.dtype());
    return nth(x, axis, input_directions_[input] != 0 ? rounds - 1 - round : round);
  }

  std::shared_ptr<const Program> body_;
  std::size_t states_ = 0;
  Shape input_axes_;
  Shape input_directions_;
  Shape output_axes_;
  Shape output_directions_;
};

Kernel build_scan(Node& node) { return Scan(node); }

/// A sequence gives the body one array at a time, and a tensor is given whole.
Kernel build_sequence_map(Node& node) {
  return [body = node.graph("body"), inputs = node.input_count(),
          results = node.output_count()](const Inputs& in) {
    const std::size_t count = in.value(0).sequence().size();
    Values given = in.values_from(0);
    std::vector<Gathered> lists(results);
    for (std::size_t round = 0; round < count; ++round) {
      for (std::size_t at = 0; at < inputs; ++at) {
        const Value& whole = in.value(at);
        if (!whole.is_sequence()) continue;
        if (whole.sequence().size() != count) fail("its sequences differ in length");
        const Array& item = whole.sequence()[round];
        given[at] = whole.stated_type() != nullptr ? Value(item, whole.type()) : Value(item);
      }
      const Outputs made = run_body(*body, given, results);
      for (std::size_t at = 0; at < results; ++at) lists[at].add(made[at]);
    }
    Outputs outputs;
    for (const Gathered& list : lists) outputs.push_back(list.sequence());
    return outputs;
  };
}

constexpr Operator control_rows[] = {
    {"If", build_if, 1, 1, any_number},
    {"Loop", build_loop, 0, any_number, any_number},
    {"Scan", build_scan, 1, any_number, any_number},
    {"SequenceMap", build_sequence_map, 1, any_number, any_number},
};

}  // namespace

std::span<const Operator> control_operators() { return control_rows; }

}  // namespace shoal::onnx
