#include "graph/half_storage.h"

#include <algorithm>

#include "graph/precision.h"

namespace shoal {
namespace {

/// What a reader makes of an input in f16.
enum class Use : std::uint8_t { accepts, prefers, refuses };

Use accepts_if(bool condition) { return condition ? Use::accepts : Use::refuses; }

/// A GPU leaves much larger ones to the CPU.
bool is_small_window(std::int64_t taps) { return taps <= 1024; }

bool is_depthwise(const Node& node) {
  const auto* conv = std::get_if<primitive::Conv>(&node.primitive);
  return conv != nullptr && conv->groups > 1 && conv->groups == node.shape[1] &&
         conv->groups == node.inputs[0].shape(1);
}

class Chooser {
 public:
  Chooser(Schedule& schedule, const Capabilities& device)
      : entries_(schedule.entries),
        device_(device),
        uses_(entries_.size()),
        on_cpu_(entries_.size()),
        is_layer_(entries_.size()) {
    for (const Schedule::Entry& entry : entries_) {
      if (may_run_on_cpu(*entry.node)) on_cpu_[entry.launch] = true;
      if (ends_layer(*entry.node)) is_layer_[entry.launch] = true;
    }
  }

  void choose() {
    for (auto position = std::ssize(entries_) - 1; position >= 0; --position) {
      Schedule::Entry& entry = entries_[position];
      const Node& node = *entry.node;
      Use& use = uses_[position];
      if (entry.kept || node.dtype != DType::f32) use = Use::refuses;
      for (const int reader : entry.readers) {
        const std::vector<Array>& inputs = entries_[reader].node->inputs;
        for (std::size_t at = 0; at < inputs.size(); ++at) {
          if (&Node::of(inputs[at]) == &node) use = std::max(use, use_by(reader, at));
        }
      }
      if (use == Use::refuses || entry.launch != position || on_cpu_[position]) continue;
      entry.is_half = widens_f16(node) || (node.half && !entry.is_composed && writes_half(node) &&
                                           (use == Use::prefers || is_layer_[position]));
    }
  }

 private:
  static bool may_run_on_cpu(const Node& node) {
    if (const auto* pool = std::get_if<primitive::Pool>(&node.primitive)) {
      if (!is_small_window(element_count(pool->kernel))) return true;
    }
    return involves_double(node) ||
           (is_depthwise(node) && !is_small_window(node.inputs[1].size() / node.shape[1]));
  }

  /// A product with few columns predicts numbers such as durations, pitches and boxes.
  static bool ends_layer(const Node& node) {
    constexpr std::int64_t least_channels = 16;
    if (is_any_of<primitive::Conv>(node.primitive)) return node.shape[1] >= least_channels;
    if (is_any_of<primitive::MatMul>(node.primitive)) {
      return node.inputs[1].ndim() == 2 && node.shape.back() >= least_channels;
    }
    return is_any_of<primitive::Attention, primitive::AttentionGradient,
                     primitive::LayerNormGradient>(node.primitive);
  }

  [[nodiscard]] bool writes_half(const Node& node) const {
    return is_any_of<primitive::Elementwise, primitive::MatMul, primitive::Conv, primitive::Pool,
                     primitive::LayerNorm, primitive::LayerNormGradient, primitive::Softmax,
                     primitive::Concatenate>(node.primitive) ||
           attends_on_matrix_units(node, device_);
  }

  [[nodiscard]] Use use_by(int reader, std::size_t input) const {
    const Schedule::Entry& entry = entries_[reader];
    const Node& node = *entry.node;
    const Primitive& kind = node.primitive;
    if (entry.is_composed || on_cpu_[entry.launch]) return Use::refuses;
    if (is_any_of<primitive::Reshape, primitive::Transpose, primitive::Slice, primitive::Broadcast,
                  primitive::Frames, primitive::StopGradient, primitive::Contiguous>(kind)) {
      return uses_[reader];
    }
    if (is_product(node) && !is_depthwise(node))
      return rounds_operands(node) ? Use::prefers : Use::accepts;
    if (attends_on_matrix_units(node, device_)) {
      return input < (is_any_of<primitive::Attention>(kind) ? 3 : 5) ? Use::prefers : Use::refuses;
    }
    if (is_any_of<primitive::LayerNormGradient>(kind)) return accepts_if(input != 1);
    if (is_any_of<primitive::Conv, primitive::Pool, primitive::LayerNorm, primitive::NormFactors,
                  primitive::Reduce>(kind)) {
      return accepts_if(input == 0);
    }
    return accepts_if(is_any_of<primitive::Elementwise, primitive::Concatenate>(kind));
  }

  std::vector<Schedule::Entry>& entries_;
  const Capabilities& device_;
  std::vector<Use> uses_;
  /// By launch.
  std::vector<bool> on_cpu_;
  std::vector<bool> is_layer_;
};

}  // namespace

bool involves_double(const Node& node) {
  return is_double(node.dtype) || std::ranges::any_of(node.inputs, is_double, &Array::dtype);
}

bool rounds_operands(const Node& product) {
  if (!product.half || product.dtype != DType::f32) return false;
  const auto* conv = std::get_if<primitive::Conv>(&product.primitive);
  // A filter from or to a signal is often a transform, whose small terms would drown in the
  // rounding. Matrix units would gain it little.
  return conv == nullptr ||
         (product.inputs[0].shape(1) >= 3 * conv->groups && product.shape[1] > 4 * conv->groups);
}

bool attends_on_matrix_units(const Node& node, const Capabilities& device) {
  const auto* gradient = std::get_if<primitive::AttentionGradient>(&node.primitive);
  const auto* attention =
      gradient != nullptr ? &gradient->forward : std::get_if<primitive::Attention>(&node.primitive);
  if (attention == nullptr || !(gradient != nullptr ? node.half : attention->half)) return false;
  const auto fits = [&](const Array& x) {
    return x.shape(-1) % 8 == 0 && x.shape(-1) <= device.matrix_attention_features;
  };
  return fits(node.inputs[0]) && fits(node.inputs[2]);
}

void choose_half_storage(Schedule& schedule, const Capabilities& device) {
  if (device.half_activations) Chooser(schedule, device).choose();
}

}  // namespace shoal
