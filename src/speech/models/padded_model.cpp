#include "speech/models/padded_model.h"

#include <shoal/device.h>
#include <shoal/ops.h>
#include <shoal/random.h>

#include <algorithm>

#include "base/shape.h"
#include "onnx/edited_model.h"
#include "onnx/proto/element_type.h"

namespace shoal::speech {
namespace {

using onnx::NodeProto;

/// About ten words. The padding's arithmetic costs a GPU less than planning costs the host.
constexpr std::int64_t bucket_tokens = 128;
constexpr std::int64_t noise_channels = 2;

bool is_among(std::string_view name, const std::vector<std::string_view>& names) {
  return std::ranges::count(names, name) > 0;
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

/// Noise that is drawn for the padded length would give each token other values. So it becomes an
/// input, whose name is returned.
std::string make_noise_an_input(onnx::GraphProto& graph) {
  std::vector<NodeProto>& nodes = graph.nodes;
  const auto masks = [](const NodeProto& node) { return is_among("input_lengths", node.inputs); };
  // Its scale would depend on the padding.
  const auto quantizes = [](const NodeProto& node) {
    return node.op_type.starts_with("DynamicQuantize");
  };
  const auto draws = [](const NodeProto& node) { return node.op_type.starts_with("Random"); };
  const auto rounding = std::ranges::find(nodes, "Ceil", &NodeProto::op_type);
  const auto noise = std::find_if(nodes.begin(), rounding, draws);
  if (std::ranges::count(graph.inputs, "input", &onnx::ValueInfoProto::name) == 0 ||
      std::ranges::none_of(nodes, masks) || std::ranges::any_of(nodes, quantizes) ||
      rounding == nodes.end() || std::count_if(nodes.begin(), rounding, draws) != 1 ||
      !draws_duration_noise(nodes, *noise)) {
    return {};
  }
  graph.inputs.push_back({.name = noise->outputs[0],
                          .has_type = true,
                          .is_tensor = true,
                          .elem_type = onnx::f32_code,
                          .dims = {}});
  nodes.erase(noise);
  return std::string(graph.inputs.back().name);
}

}  // namespace

PaddedModel::PaddedModel(const std::filesystem::path& path,
                         const std::vector<std::string>& extra_outputs, Precision precision)
    : model_(onnx::EditedModel::load(path, extra_outputs, precision, [&](onnx::GraphProto& graph) {
        noise_ = make_noise_an_input(graph);
      })) {}

std::int64_t PaddedModel::padding(const std::map<std::string, Array>& inputs) const {
  if (noise_.empty() || current_device().info().id == "cpu") return 0;
  const std::int64_t count = inputs.at("input").shape(1);
  return round_up(count, bucket_tokens) - count;
}

std::map<std::string, Array> PaddedModel::run(std::map<std::string, Array> inputs) const {
  if (noise_.empty()) return model_.run_named(inputs);
  Array& tokens = inputs.at("input");
  const std::int64_t extra = padding(inputs);
  const Array noise = random::normal({tokens.shape(0), noise_channels, tokens.shape(1)});
  inputs.emplace(noise_, pad(noise, {0, 0, 0}, {0, 0, extra}));
  tokens = pad(tokens, {0, 0}, {0, extra});
  return model_.run_named(inputs);
}

}  // namespace shoal::speech
