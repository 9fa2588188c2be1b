#pragma once

// The GPT itself, in the public API alone. Weights have the names and layouts of Hugging Face's
// GPT-2.

#include <shoal/transforms.h>

#include <string>

namespace shoal::gpt {

struct Architecture {
  /// "gpt2" has learnt positions, layer norm and GELU. "modern" has RoPE, RMS norm, normalised
  /// queries and keys, and ReLU².
  std::string form = "gpt2";
  int layers = 0;
  int heads = 0;
  int width = 0;
  int context = 0;
  int vocabulary = 0;
  bool biases = false;
  /// The approximate GELU of OpenAI's models.
  bool gelu_tanh = false;
  /// Of the norms.
  double epsilon = 1e-5;

  [[nodiscard]] bool is_modern() const { return form == "modern"; }
};

/// The queries, keys and values of one layer, each [sequence, head, position, feature].
struct Heads {
  Array query;
  Array key;
  Array value;
};

/// The parts of a forward pass. Activations are [sequence * position, width].
class Network {
 public:
  /// Gives a layer's attention, shaped like the queries.
  using Attend = std::function<Array(int layer, const Array& projected)>;

  /// Holds on to both. A matrix NAME.weight is adapted where there is a NAME.lora_a and .lora_b.
  Network(const Architecture& architecture, const Weights& weights, double dropout = 0)
      : architecture_(architecture), weights_(weights), dropout_(dropout) {}

  /// Of `tokens`, [sequence, position], each seeing those before it: [sequence * position, token].
  [[nodiscard]] Array logits(const Array& tokens) const;
  /// Of a `Dataset`'s batch.
  [[nodiscard]] Array loss(const Arrays& batch) const;

  /// Runs the layers. `attend` gets each one's queries, keys and values side by side.
  [[nodiscard]] Array transform(Array x, const Attend& attend) const;
  /// Splits what `attend` gets, and gives queries and keys their `positions` in the modern form.
  [[nodiscard]] Heads split(const Array& projected, const Array& positions) const;
  /// From the last layer's activations to logits.
  [[nodiscard]] Array score(const Array& x) const;

  /// [sequence * position, width] to [sequence, head, position, feature], and back.
  [[nodiscard]] Array to_heads(const Array& x, std::int64_t length) const;
  [[nodiscard]] Array from_heads(const Array& x) const;

 private:
  [[nodiscard]] Array embed(const Array& tokens) const;
  [[nodiscard]] Array normalize(const std::string& name, const Array& x) const;
  [[nodiscard]] Array project(const std::string& name, const Array& x) const;
  [[nodiscard]] Array activate(const Array& x) const;
  [[nodiscard]] Array drop(const Array& x) const;

  const Architecture& architecture_;
  const Weights& weights_;
  double dropout_;
};

}  // namespace shoal::gpt
