#include "graph/planner.h"

#include <algorithm>
#include <cstring>
#include <memory_resource>
#include <utility>

#include "graph/evaluate.h"
#include "graph/lower.h"
#include "graph/precision.h"

namespace shoal {
namespace {

/// Walks schedules, and adds each launch to a plan.
class Planner {
 public:
  Planner(Plan& plan, std::span<const Array> parameters) : plan_(plan) {
    for (const Array& parameter : parameters) {
      const Node& node = Node::of(parameter);
      values_.emplace(&node, Value{plan.add_parameter(), node.tensor.layout});
    }
  }

  Schedule add(std::span<const Array> roots) {
    Schedule schedule =
        make_schedule(roots, [&]() -> auto& { return plan_.backend().capabilities(); });
    const Schedule* const outer = std::exchange(schedule_, &schedule);
    for (int position = 0; position < std::ssize(schedule.entries); ++position) {
      const Schedule::Entry& entry = schedule.entries[position];
      if (entry.launch == position) values_.emplace(entry.node, plan_node(entry));
    }
    schedule_ = outer;
    return schedule;
  }

  const Value& value_of(const Node& node) {
    auto found = values_.find(&node);
    if (found == values_.end()) {
      const Value captured{plan_.capture(node.tensor.storage), node.tensor.layout,
                           node.constant && !node.resized};
      found = values_.emplace(&node, captured).first;
    }
    return found->second;
  }

 private:
  /// A launch's expression while it is being written.
  struct Fusion {
    int position;
    OpenLaunch launch{"", work::Map{}, {}, {}};
    Expression expression = {};
    std::vector<const Node*> step_nodes = {};
    std::vector<Value> sources = {};
    std::string functions = {};
  };

  std::vector<Value> input_values(const Node& node) {
    std::vector<Value> inputs;
    inputs.reserve(node.inputs.size());
    for (const Array& input : node.inputs) inputs.push_back(value_of(Node::of(input)));
    return inputs;
  }

  /// Plans a node's composed form in its place, over stand-ins for the inputs that are not
  /// constant.
  Value plan_composed(const Node& node) {
    std::vector<Array> inputs = node.inputs;
    for (Array& input : inputs) {
      const Node& source = Node::of(input);
      if (source.constant && !source.pending()) continue;
      Value value = value_of(source);
      input = Node::leaf({value.layout, std::make_shared<Storage>(0, allocate_exact(0))});
      Node::of(input).traced = true;
      values_.emplace(&Node::of(input), value);
    }
    Narrowing narrowing = Narrowing::current();
    narrowing.activations = node.half;
    const PrecisionScope scope(narrowing);
    // `values_` knows nodes by their addresses, which must not be used again.
    const Array result =
        composed_.emplace_back(node.composition->compose(inputs, plan_.backend().capabilities()));
    composed_.insert(composed_.end(), inputs.begin(), inputs.end());
    evaluate_constants({&result, 1});
    add({&result, 1});
    return value_of(Node::of(result));
  }

  Value plan_node(const Schedule::Entry& entry) {
    const Node& node = *entry.node;
    if (node.size == 0) {
      return {plan_.capture(std::make_shared<Storage>(0, allocate_exact(0))),
              Layout::dense(node.dtype, node.shape)};
    }
    if (entry.is_composed) return plan_composed(node);
    if (entry.is_half && widens_f16(node)) {
      const Node& narrow = Node::of(node.inputs[0]);
      return schedule_->fused_into(narrow, entry.launch)
                 ? plan_fused(narrow, entry.launch, DType::f16)
                 : value_of(narrow);
    }
    const DType stored = entry.is_half ? DType::f16 : node.dtype;
    if (is_product(node) || std::holds_alternative<primitive::Elementwise>(node.primitive)) {
      return plan_fused(node, entry.launch, stored);
    }
    if (const auto* output = std::get_if<primitive::Output>(&node.primitive)) {
      return several_.at(&Node::of(node.inputs[0])).at(output->index);
    }
    if (has_several_outputs(node)) {
      return (several_[&node] = lower_several(plan_, node, input_values(node))).front();
    }
    return lower(plan_, node, input_values(node), stored);
  }

  /// Returns the step that gives `node`, after adding those that it needs.
  int add_step(Fusion& fusion, const Node& node) {
    const auto known = std::ranges::find(fusion.step_nodes, &node);
    if (known != fusion.step_nodes.end())
      return static_cast<int>(known - fusion.step_nodes.begin());

    Expression::Step step{Op::input, node.dtype};
    if (!schedule_->fused_into(node, fusion.position)) {
      const Value& source = value_of(node);
      if (is_scalar(node)) {
        step = {Op::scalar, node.dtype, {static_cast<int>(fusion.expression.scalars.size())}};
        const std::size_t bytes = size_of(node.dtype);
        std::memcpy(&fusion.expression.scalars.emplace_back(),
                    plan_.captured(source.slot).host() + source.layout.offset * bytes, bytes);
      } else {
        step.arguments[0] = static_cast<int>(fusion.sources.size());
        fusion.sources.push_back(source);
      }
    } else if (is_product(node)) {
      step.op = Op::product;
      fusion.launch = lower_product(plan_, node, input_values(node));
    } else {
      step.op = std::get<primitive::Elementwise>(node.primitive).op;
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        step.arguments.at(index) = add_step(fusion, Node::of(node.inputs[index]));
      }
      fusion.functions.append("+").append(info_of(step.op).name);
    }
    fusion.expression.steps.push_back(step);
    fusion.step_nodes.push_back(&node);
    return static_cast<int>(fusion.step_nodes.size()) - 1;
  }

  /// The order of the first source that has a full set of elements, so that it is read straight.
  static AxisOrder natural_order(const std::vector<Value>& sources, const Node& node) {
    for (const Value& source : sources) {
      if (source.layout.size() == node.size && !source.layout.is_uniform()) {
        return source.layout.broadcast(node.shape).memory_order();
      }
    }
    return row_major_order(static_cast<int>(node.shape.size()));
  }

  Value plan_fused(const Node& node, int position, DType stored) {
    Fusion fusion{position};
    add_step(fusion, node);
    OpenLaunch& launch = fusion.launch;
    if (launch.inputs.empty()) {
      launch.order = natural_order(fusion.sources, node);
      fusion.functions.erase(0, 1);
    }
    for (Expression::Step& step : fusion.expression.steps) {
      if (step.op == Op::input) step.arguments[0] += static_cast<int>(launch.inputs.size());
    }
    for (const Value& source : fusion.sources) {
      Value& input = launch.inputs.emplace_back(source);
      input.layout = source.layout.broadcast(node.shape).permuted(launch.order);
    }
    const Value result = plan_.add(
        launch.name + fusion.functions, std::move(launch.work), launch.inputs,
        Layout::dense(stored, permuted(node.shape, launch.order)), std::move(fusion.expression));
    return result.viewed_as(result.layout.permuted(inverse(launch.order)));
  }

  Plan& plan_;
  const Schedule* schedule_ = nullptr;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Node*, Value> values_{&arena_};
  std::unordered_map<const Node*, std::vector<Value>> several_;
  std::vector<Array> composed_;
};

}  // namespace

std::vector<Array> write_plan(Plan& plan, std::span<const Array> roots,
                              std::span<const Array> parameters) {
  Planner planner(plan, parameters);
  const Schedule schedule = planner.add(roots);
  for (const Array& root : roots) plan.add_output(planner.value_of(Node::of(root)));
  std::vector<Array> kept;
  for (const Schedule::Entry& entry : schedule.entries) {
    if (!entry.kept || has_several_outputs(*entry.node)) continue;
    plan.add_output(planner.value_of(*entry.node));
    kept.push_back(*entry.array);
  }
  return kept;
}

}  // namespace shoal
