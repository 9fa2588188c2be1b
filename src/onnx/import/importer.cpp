#include "onnx/import/importer.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/context.h"
#include "base/error.h"
#include "graph/compiled.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"
#include "onnx/patterns/patterns.h"
#include "onnx/shape_memo.h"

namespace shoal::onnx {
namespace {

std::string operator_name(const NodeProto& node) {
  return node.domain.empty() ? std::string(node.op_type)
                             : fmt::format("{}.{}", node.domain, node.op_type);
}

std::string label_of(const NodeProto& node) {
  const bool use_output = node.name.empty() && !node.outputs.empty();
  return fmt::format("{} node '{}'", node.op_type, use_output ? node.outputs[0] : node.name);
}

/// A node's declared inputs, then its captures.
std::string_view name_read(const NodeProto& node, std::size_t index) {
  return index < node.inputs.size() ? node.inputs[index]
                                    : node.captures[index - node.inputs.size()];
}

std::size_t read_count(const NodeProto& node) { return node.inputs.size() + node.captures.size(); }

/// Puts each node after those that it reads, and keeps a sorted graph as it is. The search has its
/// own stack, because a chain of nodes can be longer than the call stack is deep.
std::vector<const NodeProto*> sorted(const std::vector<NodeProto>& nodes) {
  std::unordered_map<std::string_view, std::size_t> producers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string_view name : nodes[i].outputs) producers.emplace(name, i);
  }
  producers.erase("");

  enum class State : std::uint8_t { unseen, open, placed };
  struct Visit {
    std::size_t node;
    std::size_t next_read;
  };
  std::vector<State> states(nodes.size(), State::unseen);
  std::vector<Visit> stack;
  const auto visit = [&](std::size_t node) {
    if (states[node] == State::open)
      fail("the graph has a cycle through {}", label_of(nodes[node]));
    if (states[node] == State::placed) return;
    states[node] = State::open;
    stack.push_back({node, 0});
  };

  std::vector<const NodeProto*> order;
  for (std::size_t root = 0; root < nodes.size(); ++root) {
    for (visit(root); !stack.empty();) {
      Visit& top = stack.back();
      const NodeProto& node = nodes[top.node];
      if (top.next_read == read_count(node)) {
        states[top.node] = State::placed;
        order.push_back(&node);
        stack.pop_back();
      } else if (const auto producer = producers.find(name_read(node, top.next_read++));
                 producer != producers.end()) {
        visit(producer->second);
      }
    }
  }
  return order;
}

/// The names that one graph can see.
class Scope {
 public:
  explicit Scope(Values& values) : values_(values) {}

  /// A new slot with no name yet.
  Slot add(Value value = {}) {
    values_.push_back(std::move(value));
    return static_cast<Slot>(values_.size() - 1);
  }

  Slot define(std::string_view name, Slot slot) {
    if (!own_.emplace(name, slot).second) fail("the value '{}' is defined twice", name);
    return slot;
  }

  Slot capture(const Capture& capture) { return captured_[capture.name] = add(capture.constant); }

  [[nodiscard]] Slot find(std::string_view name) const {
    for (const auto* names : {&own_, &captured_}) {
      if (const auto found = names->find(name); found != names->end()) return found->second;
    }
    fail("nothing produces the value '{}'", name);
  }

 private:
  Values& values_;
  std::unordered_map<std::string_view, Slot> own_;
  std::unordered_map<std::string_view, Slot> captured_;
};

void check_arity(const Operator& op, const Node& node) {
  for (std::size_t i = 0; i < op.required_inputs; ++i) {
    if (!node.has_input(i)) fail("input {} is missing", i + 1);
  }
  for (std::size_t i = op.max_inputs; i < node.input_count(); ++i) {
    if (node.has_input(i)) unsupported("input {} is not supported", i + 1);
  }
  for (std::size_t i = op.max_outputs; i < node.output_count(); ++i) {
    if (node.has_output(i)) unsupported("output {} is not supported", i + 1);
  }
}

/// Runs a step at load if its inputs are constants, and keeps the results if they are too. The
/// engine does not count as constant what is random, or much larger than its inputs.
bool fold(const Step& step, Values& constants) {
  const auto known = [&](Slot slot) {
    if (slot == omitted) return true;
    const Array* array = constants[slot].find_array();
    return array != nullptr && is_constant(*array);
  };
  if (!std::ranges::all_of(step.inputs, known)) return false;
  step.run(constants);
  if (std::ranges::all_of(step.outputs, known)) return true;
  for (const Slot slot : step.outputs) {
    if (slot != omitted) constants[slot] = {};
  }
  return false;
}

bool may_draw(const NodeProto& node) {
  constexpr auto others = std::to_array<std::string_view>({"Bernoulli", "Dropout", "Multinomial"});
  return node.op_type.starts_with("Random") || std::ranges::count(others, node.op_type) > 0 ||
         std::ranges::any_of(node.attributes,
                             [](const AttributeProto& each) { return each.graph != nullptr; });
}

/// Whether `node` is of this type, with one input, one output and no attributes.
bool is_plain(const NodeProto& node, std::string_view type) {
  return node.op_type == type && node.attributes.empty() && node.inputs.size() == 1 &&
         node.outputs.size() == 1 && !node.inputs[0].empty() && !node.outputs[0].empty();
}

void add_missing_operators(const GraphProto& graph, std::int64_t opset,
                           std::set<std::string>& missing) {
  for (const NodeProto& node : graph.nodes) {
    std::string name = operator_name(node);
    const std::int64_t version = node.opset != 0 ? node.opset : opset;
    if (find_operator(name) == nullptr) {
      missing.insert(std::move(name));
    } else if (node.domain.empty() && version < oldest_opset(name)) {
      missing.insert(fmt::format("{} of opset {}", name, version));
    }
    for (const AttributeProto& attribute : node.attributes) {
      if (attribute.graph) add_missing_operators(*attribute.graph, opset, missing);
    }
  }
}

}  // namespace

void Importer::add_step(const NodeProto& proto, Step step, Draft& draft) {
  in_context(step.label, [&] {
    const Operator& op = *find_operator(operator_name(proto));
    Node node(proto, Inputs(draft.constants, step.inputs), *this);
    check_arity(op, node);
    step.kernel = op.build(node);
    node.refuse_unread_attributes();
  });
  constexpr auto products = std::to_array<std::string_view>({"Conv", "ConvTranspose", "MatMul"});
  step.stores_input = std::ranges::count(products, proto.op_type) > 0;
  step.is_recurrent = proto.op_type == "LSTM";
  step.draws = may_draw(proto);
  step.reads_only_shape = proto.op_type == "Shape";
  step.signature = memo_signature(proto);
  step.takes_f16 = takes_f16(proto.op_type);
  if (fold(step, draft.constants)) {
    if (proto.op_type == "DequantizeLinear" && !step.outputs.empty()) {
      draft.dequantized.emplace(step.outputs[0], std::pair(step, &proto));
    }
    return;
  }
  draft.steps.push_back(std::move(step));
  draft.nodes.push_back(&proto);
}

Program Importer::import(const GraphProto& graph, const std::vector<Capture>& captures) {
  Draft draft;
  Scope scope(draft.constants);
  std::vector<Slot> inputs;
  for (const ValueInfoProto* input : runtime_inputs(graph)) {
    inputs.push_back(scope.define(input->name, scope.add()));
  }
  for (const Capture& capture : captures) inputs.push_back(scope.capture(capture));
  for (const TensorProto& tensor : graph.initializers) {
    scope.define(tensor.name, scope.add(weights_.load(tensor)));
  }

  std::unordered_map<Slot, std::string_view> mask_positions;
  for (const NodeProto* node : sorted(graph.nodes)) {
    Step step{label_of(*node), {}, {}, {}};
    in_context(step.label, [&] {
      for (std::size_t i = 0; i < read_count(*node); ++i) {
        const std::string_view name = name_read(*node, i);
        step.inputs.push_back(name.empty() ? omitted : scope.find(name));
      }
    });
    // A second name for the same slot, so that it hides no pattern.
    if (is_plain(*node, "Identity")) {
      scope.define(node->outputs[0], step.inputs[0]);
      continue;
    }
    // Exporters find a mask's positions again for each array that it selects from.
    if (is_plain(*node, "NonZero")) {
      const auto [first, is_new] = mask_positions.emplace(step.inputs[0], node->outputs[0]);
      if (!is_new) {
        scope.define(node->outputs[0], scope.find(first->second));
        continue;
      }
    }
    for (const std::string_view name : node->outputs) {
      step.outputs.push_back(name.empty() ? omitted : scope.define(name, scope.add()));
    }
    add_step(*node, std::move(step), draft);
  }

  for (const ValueInfoProto& output : graph.outputs) {
    draft.outputs.push_back(scope.find(output.name));
  }
  fuse_patterns(draft, *this);
  return {std::move(draft.constants), std::move(draft.steps), std::move(inputs),
          std::move(draft.outputs)};
}

std::vector<const ValueInfoProto*> runtime_inputs(const GraphProto& graph) {
  std::unordered_set<std::string_view> weights;
  for (const TensorProto& tensor : graph.initializers) weights.insert(tensor.name);
  std::vector<const ValueInfoProto*> inputs;
  for (const ValueInfoProto& input : graph.inputs) {
    if (!weights.contains(input.name)) inputs.push_back(&input);
  }
  return inputs;
}

void require_operators(const GraphProto& graph, std::int64_t opset) {
  std::set<std::string> missing;
  add_missing_operators(graph, opset, missing);
  if (!missing.empty()) unsupported("unsupported operators: {}", fmt::join(missing, ", "));
}

}  // namespace shoal::onnx
