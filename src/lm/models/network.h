#pragma once

// The transformer itself, as its architecture describes it.

#include <shoal/transforms.h>

#include <span>
#include <string>

#include "lm/models/architecture.h"
#include "ops/linalg/normed_product.h"

namespace shoal::gpt {

/// The queries, keys and values of one layer, each [sequence, head, position, feature].
struct Heads {
  Array query;
  Array key;
  Array value;
};

/// For each of `positions`, RoPE's cosines and then its sines: [position, feature].
Array rope_angles(const Rope& rope, std::span<const std::int32_t> positions);
std::vector<std::int32_t> positions_from(std::int64_t first, std::int64_t count);

/// The parts of a forward pass. Activations are [sequence * position, width].
class Network {
 public:
  /// Gives a layer's attention, as rows. If those are fewer than it was given, they are the last.
  using Attend = std::function<Array(int layer, const Array& projected)>;
  /// `x` times the matrix of that name, for matrices that are not among the weights.
  using Multiply = std::function<Array(const std::string& name, const Array& x)>;
  /// The same as a `normed_product`, with the name of any gate's matrix.
  using MultiplyNormed = std::function<std::optional<Array>(
      const Array& x, const RmsNorm& norm, const std::string& name, const std::string& gate)>;

  /// Holds on to both. A matrix NAME.weight is adapted where there is a NAME.lora_a and .lora_b.
  Network(const Architecture& architecture, const Weights& weights, double dropout = 0,
          Multiply multiply = {})
      : architecture_(architecture),
        weights_(weights),
        dropout_(dropout),
        multiply_(std::move(multiply)) {}

  /// Of a `Dataset`'s batch.
  [[nodiscard]] Array loss(const Arrays& batch) const;
  /// Of sequences of `length` embedded tokens, each seeing those before it: [row, token].
  [[nodiscard]] Array logits(Array embedded, std::int64_t length) const;

  /// Runs the layers. `attend` gets each one's queries, keys and values side by side.
  [[nodiscard]] Array transform(Array x, const Attend& attend,
                                const MultiplyNormed& fused = {}) const;
  /// Splits what `attend` gets, and gives queries and keys their norm and their `rope_angles`.
  [[nodiscard]] Heads split(int layer, const Array& projected, const Array& angles) const;
  /// Causal attention, as rows. The queries are those of the last positions.
  [[nodiscard]] Array attend(const Heads& heads) const;
  /// From the last layer's activations to logits.
  [[nodiscard]] Array score(const Array& x) const;

  /// Of a layer's "q_norm" or "k_norm"; ones where it has no weight.
  [[nodiscard]] Array head_norm_weight(int layer, const char* name) const;

 private:
  [[nodiscard]] Array embed(const Array& tokens) const;
  [[nodiscard]] Array normalize(const std::string& name, const Array& x) const;
  [[nodiscard]] Array project(const std::string& name, const Array& x) const;
  [[nodiscard]] Array with_bias(const std::string& name, const Array& y) const;
  /// What a layer's attention gets, and what its MLP gives, each with the norm before it.
  [[nodiscard]] Array heads_of(const std::string& block, const Array& x,
                               const MultiplyNormed& fused) const;
  [[nodiscard]] Array feed_forward(const std::string& block, const Array& x,
                                   const MultiplyNormed& fused) const;
  [[nodiscard]] Array mlp(const std::string& name, const Array& x) const;
  [[nodiscard]] Array drop(const Array& x) const;

  const Architecture& architecture_;
  const Weights& weights_;
  double dropout_;
  Multiply multiply_;
};

}  // namespace shoal::gpt
