#include "onnx/import/functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/error.h"

namespace shoal::onnx {
namespace {

constexpr std::size_t deepest_calls = 64;
constexpr int deepest_graphs = 64;
/// A few functions that each call the next twice would otherwise exhaust the memory.
constexpr std::int64_t most_nodes = 500'000;
/// So would fewer nodes, with long names or lists.
constexpr std::size_t most_copied_bytes = 256 << 20;

/// What the names of a function's body, or of a subgraph in it, become in one call.
struct Names {
  const Names* enclosing = nullptr;
  std::unordered_map<std::string_view, std::string_view> own = {};
};

class Inliner {
 public:
  explicit Inliner(ModelProto& model) : model_(model) {
    for (const FunctionProto& function : model.functions) {
      if (!functions_.emplace(Key(function.domain, function.name, function.overload), &function)
               .second) {
        fail("the function '{}' is defined twice", function.name);
      }
    }
  }

  /// Outside any call, `enclosing` is unused.
  GraphProto copy(GraphProto graph, const Names& enclosing, int depth) {
    check_depth(depth);
    Names names{&enclosing};
    if (!calls_.empty()) {
      for (ValueInfoProto& input : graph.inputs) input.name = define(input.name, names);
      for (TensorProto& tensor : graph.initializers) tensor.name = define(tensor.name, names);
      define_outputs(graph.nodes, names);
      for (ValueInfoProto& output : graph.outputs) output.name = renamed(output.name, names);
    }
    for (const NodeProto& node : std::exchange(graph.nodes, {})) add(node, names, depth, graph);
    return graph;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  struct Call {
    const FunctionProto* function;
    const NodeProto* node;
  };

  static void check_depth(int depth) {
    if (depth > deepest_graphs) fail("graphs are nested more than {} deep", deepest_graphs);
  }

  void count_node() {
    if (++nodes_ > most_nodes) unsupported("functions expand to over {} nodes", most_nodes);
  }

  void count_bytes(std::size_t bytes) {
    if (calls_.empty()) return;
    bytes_ += bytes;
    if (bytes_ <= most_copied_bytes) return;
    unsupported("functions expand to over {} MiB", most_copied_bytes >> 20);
  }

  template <class... Lists>
  void count_lists(const Lists&... lists) {
    count_bytes((std::span(lists).size_bytes() + ...));
  }

  /// A graph that the caller passed is shared, but each use of it is imported.
  void count_nodes(const GraphProto& graph, int depth) {
    check_depth(depth);
    for (const NodeProto& node : graph.nodes) {
      count_node();
      for (const AttributeProto& attribute : node.attributes) {
        if (attribute.graph) count_nodes(*attribute.graph, depth + 1);
      }
    }
  }

  std::string_view define(std::string_view name, Names& names) {
    const std::size_t number = model_.made_names.size();
    const std::string& made = model_.made_names.emplace_back(
        fmt::format("{}/{}#{}", calls_.back().function->name, name, number));
    count_bytes(sizeof(std::string) + made.size());
    return names.own[name] = made;
  }

  void define_outputs(const std::vector<NodeProto>& nodes, Names& names) {
    for (const NodeProto& node : nodes) {
      for (const std::string_view name : node.outputs) {
        if (!name.empty()) define(name, names);
      }
    }
  }

  [[nodiscard]] std::string_view renamed(std::string_view name, const Names& names) const {
    if (calls_.empty() || name.empty()) return name;
    for (const Names* scope = &names; scope != nullptr; scope = scope->enclosing) {
      if (const auto found = scope->own.find(name); found != scope->own.end()) return found->second;
    }
    fail("nothing in the function '{}' produces the value '{}'", calls_.back().function->name,
         name);
  }

  /// The attribute as this call makes it, unless it refers to one that is not set.
  std::optional<AttributeProto> resolve(AttributeProto attribute, const Names& names, int depth) {
    if (const std::string_view wanted = attribute.reference; !wanted.empty()) {
      if (calls_.empty()) fail("attribute '{}' is a reference outside a function", attribute.name);
      const auto [function, caller] = calls_.back();
      const AttributeProto* given = find_attribute(caller->attributes, wanted);
      const AttributeProto* source = given ? given : find_attribute(function->defaults, wanted);
      if (source == nullptr) return std::nullopt;
      attribute = with_name(*source, attribute.name);
      if (given != nullptr) {
        if (attribute.graph) count_nodes(*attribute.graph, depth + 1);
        return attribute;
      }
    }
    if (attribute.graph) {
      attribute.graph = std::make_shared<GraphProto>(copy(*attribute.graph, names, depth + 1));
    }
    return attribute;
  }

  static const AttributeProto* find_attribute(const std::vector<AttributeProto>& attributes,
                                              std::string_view name) {
    const auto found = std::ranges::find(attributes, name, &AttributeProto::name);
    return found != attributes.end() ? &*found : nullptr;
  }

  static AttributeProto with_name(AttributeProto attribute, std::string_view name) {
    attribute.name = name;
    return attribute;
  }

  void add(NodeProto node, const Names& names, int depth, GraphProto& graph) {
    if (!calls_.empty()) {
      count_node();
      count_bytes(node.name.size());
      count_lists(node.inputs, node.outputs, node.attributes);
      node.opset = calls_.back().function->opset;
    }
    for (std::string_view& name : node.inputs) name = renamed(name, names);
    for (std::string_view& name : node.outputs) name = renamed(name, names);
    for (const AttributeProto& attribute : std::exchange(node.attributes, {})) {
      if (auto resolved = resolve(attribute, names, depth)) {
        count_lists(resolved->reals, resolved->integers, resolved->texts);
        node.attributes.push_back(std::move(*resolved));
      }
    }
    const auto called = functions_.find(Key(node.domain, node.op_type, node.overload));
    if (called != functions_.end()) return expand(*called->second, node, depth, graph);
    find_captures(node);
    graph.nodes.push_back(std::move(node));
  }

  void expand(const FunctionProto& function, const NodeProto& call, int depth, GraphProto& graph) {
    if (std::ranges::count(calls_, &function, &Call::function) > 0) {
      fail("the function '{}' calls itself", function.name);
    }
    if (calls_.size() == deepest_calls) {
      unsupported("functions are nested more than {} deep", deepest_calls);
    }
    if (call.inputs.size() > function.inputs.size() ||
        call.outputs.size() > function.outputs.size()) {
      fail("a call has more inputs or outputs than the function '{}'", function.name);
    }
    calls_.push_back({&function, &call});
    Names names;
    for (std::size_t i = 0; i < function.inputs.size(); ++i) {
      names.own[function.inputs[i]] = i < call.inputs.size() ? call.inputs[i] : "";
    }
    define_outputs(function.nodes, names);
    for (const NodeProto& node : function.nodes) add(node, names, depth, graph);
    // An output may be an input, or the same as another, so it gets a second name.
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      if (call.outputs[i].empty()) continue;
      count_node();
      NodeProto& alias = graph.nodes.emplace_back();
      alias.op_type = "Identity";
      alias.opset = 1;
      alias.inputs = {renamed(function.outputs[i], names)};
      alias.outputs = {call.outputs[i]};
    }
    calls_.pop_back();
  }

  ModelProto& model_;
  std::map<Key, const FunctionProto*> functions_;
  std::vector<Call> calls_;
  std::int64_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

void inline_functions(ModelProto& model) {
  if (!model.functions.empty()) model.graph = Inliner(model).copy(std::move(model.graph), {}, 0);
}

}  // namespace shoal::onnx
