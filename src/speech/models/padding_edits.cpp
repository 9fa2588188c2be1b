#include "speech/models/padding_edits.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "onnx/proto/element_type.h"

namespace shoal::speech {
namespace {

using onnx::NodeProto;

bool is_among(std::string_view name, const std::vector<std::string_view>& names) {
  return std::ranges::count(names, name) > 0;
}

/// Its scale would depend on the padding.
bool quantizes(const NodeProto& node) { return node.op_type.starts_with("DynamicQuantize"); }

void add_input(onnx::GraphProto& graph, std::string_view name, std::int64_t type) {
  graph.inputs.push_back(
      {.name = name, .has_type = true, .is_tensor = true, .elem_type = type, .dims = {}});
}

/// Whether `node` is VITS's `randn(batch, 2, tokens)`, in f32.
bool draws_duration_noise(const std::vector<NodeProto>& nodes, const NodeProto& node) {
  const auto source = [&](const NodeProto& reader, std::string_view type) -> const NodeProto* {
    const auto found = std::ranges::find_if(nodes, [&](const NodeProto& each) {
      return each.op_type == type && !reader.inputs.empty() &&
             is_among(reader.inputs[0], each.outputs);
    });
    return found != nodes.end() ? &*found : nullptr;
  };
  const NodeProto* const like = source(node, "ConstantOfShape");
  const NodeProto* const shape = like != nullptr ? source(*like, "Concat") : nullptr;
  return node.op_type == "RandomNormalLike" && node.outputs.size() == 1 &&
         node.attributes.size() == 1 && node.attributes[0].name == "dtype" &&
         node.attributes[0].integer == onnx::f32_code && shape != nullptr &&
         shape->inputs.size() == 3;
}

/// The values that `from` computes and `to` reads.
std::vector<std::string_view> values_between(std::span<const NodeProto> from,
                                             std::span<const NodeProto> to) {
  std::unordered_set<std::string_view> read;
  for (const NodeProto& node : to) {
    read.insert(node.inputs.begin(), node.inputs.end());
    read.insert(node.captures.begin(), node.captures.end());
  }
  std::vector<std::string_view> values;
  for (const NodeProto& node : from) {
    std::ranges::copy_if(node.outputs, std::back_inserter(values),
                         [&](std::string_view name) { return read.contains(name); });
  }
  return values;
}

}  // namespace

std::string make_noise_an_input(onnx::GraphProto& graph) {
  std::vector<NodeProto>& nodes = graph.nodes;
  const auto masks = [](const NodeProto& node) { return is_among("input_lengths", node.inputs); };
  const auto draws = [](const NodeProto& node) { return node.op_type.starts_with("Random"); };
  const auto rounding = std::ranges::find(nodes, "Ceil", &NodeProto::op_type);
  const auto noise = std::find_if(nodes.begin(), rounding, draws);
  if (std::ranges::count(graph.inputs, "input", &onnx::ValueInfoProto::name) == 0 ||
      std::ranges::none_of(nodes, masks) || std::ranges::any_of(nodes, quantizes) ||
      rounding == nodes.end() || std::count_if(nodes.begin(), rounding, draws) != 1 ||
      !draws_duration_noise(nodes, *noise)) {
    return {};
  }
  add_input(graph, noise->outputs[0], onnx::f32_code);
  nodes.erase(noise);
  return std::string(graph.inputs.back().name);
}

std::string give_bert_its_own_tokens(onnx::GraphProto& graph) {
  std::vector<NodeProto> nodes = graph.nodes;
  // It goes first, so that its segments have none of the work on the true tokens.
  const auto rest = std::ranges::stable_partition(
      nodes, [](const NodeProto& node) { return node.name.starts_with("/encoder/bert/"); });
  const std::span bert(nodes.begin(), rest.begin());
  const auto mask = std::ranges::find(bert, "/encoder/bert/ConstantOfShape", &NodeProto::name);
  if (mask == bert.end() || mask->attributes.size() != 1 || !mask->attributes[0].tensor ||
      std::ranges::any_of(bert, quantizes) ||
      std::ranges::count(graph.inputs, "input_ids", &onnx::ValueInfoProto::name) == 0 ||
      values_between(bert, rest) != bert.back().outputs || !values_between(rest, bert).empty()) {
    return {};
  }
  for (NodeProto& node : bert)
    std::ranges::replace(node.inputs, std::string_view("input_ids"), bert_tokens);
  constexpr std::string_view padded_rows = "padded_bert_rows";
  NodeProto take;
  take.op_type = "Gather";
  take.inputs = {padded_rows, true_places};
  take.outputs = std::exchange(bert.back().outputs, {padded_rows});
  onnx::AttributeProto& axis = take.attributes.emplace_back();
  axis.name = "axis";
  axis.type = onnx::AttributeType::integer;
  axis.integer = 1;
  add_input(graph, bert_tokens, onnx::i64_code);
  add_input(graph, true_places, onnx::i64_code);
  add_input(graph, mask->outputs.at(0), mask->attributes[0].tensor->data_type);
  const auto mask_at = mask - bert.begin();
  nodes.insert(rest.begin(), take);
  nodes.erase(nodes.begin() + mask_at);
  graph.nodes = std::move(nodes);
  return std::string(graph.inputs.back().name);
}

}  // namespace shoal::speech
