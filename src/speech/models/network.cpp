#include "speech/models/network.h"

#include <algorithm>
#include <cmath>

#include "base/context.h"
#include "onnx/proto/outline.h"
#include "onnx/proto/proto.h"

namespace shoal::speech {

/// Where a graph has the tokens' lengths. The names of inner values depend on the exporter.
struct Network::Durations {
  explicit Durations(const Family& family) {
    const std::string outline = onnx::read_outline(ByteSource(family.network));
    const onnx::GraphProto graph =
        in_context(family.network.string(), [&] { return onnx::parse_model(outline); }).graph;
    if (std::ranges::count(graph.outputs, "duration", &onnx::ValueInfoProto::name) > 0) {
      name = "duration";
      return;
    }
    const auto node =
        std::ranges::find(graph.nodes, family.rounding_operator, &onnx::NodeProto::op_type);
    if (node == graph.nodes.end() || node->outputs.empty()) return;
    name = extra_outputs.emplace_back(node->outputs.front());
  }

  std::string name;
  std::vector<std::string> extra_outputs;
};

Network::Network(const Family& family, Precision precision)
    : Network(family, Durations(family), precision) {}

Network::Network(const Family& family, const Durations& durations, Precision precision)
    : durations_(durations.name),
      min_frames_(family.min_frames),
      model_(family.network, durations.extra_outputs, precision) {}

Sound Network::run(const std::map<std::string, Array>& inputs, bool time_tokens) const {
  const std::map<std::string, Array> outputs = model_.run(inputs);
  Sound sound = {outputs.at(model_.outputs().front().name).to_vector<float>(), {}};
  if (!std::ranges::all_of(sound.samples, [](float sample) { return std::isfinite(sample); })) {
    fail("the model made samples that are not numbers; its files may be damaged");
  }
  if (!time_tokens) return sound;

  std::vector<double>& starts = sound.token_starts;
  starts.push_back(0);
  std::vector<float> durations = outputs.at(durations_).to_vector<float>();
  durations.resize(durations.size() -
                   std::min<std::size_t>(model_.padding(inputs), durations.size()));
  for (const float frames : durations) {
    starts.push_back(starts.back() + std::max(frames, min_frames_));
  }
  const double frame = static_cast<double>(sound.samples.size()) / std::max(starts.back(), 1.0);
  for (double& start : starts) start *= frame;
  return sound;
}

}  // namespace shoal::speech
