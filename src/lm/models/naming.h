#pragma once

// What other libraries' files call a network's weights.

#include "formats/stored_tensor.h"
#include "lm/models/weights.h"

namespace shoal::gpt {

enum class Naming : std::uint8_t {
  /// The network's own, which transformers has for GPT-2.
  gpt2,
  llama,
  /// How transformers loads the modern form.
  apertus,
  gguf,
};

/// A weight in a file: one tensor, or several whose rows follow each other.
struct StoredWeight {
  std::vector<StoredTensor> pieces;
  /// Whether it is a layer's matrix that lies as [out, in].
  bool transposed = false;

  /// In f32, as the network has it.
  [[nodiscard]] Array values() const;
};

using StoredWeights = std::map<std::string, StoredWeight>;

/// Throws, naming `source`, unless `tensors` are just the weights of `architecture`.
StoredWeights gather_weights(const Architecture& architecture, StoredTensors tensors, Naming naming,
                             const std::string& source);

/// The reverse.
Weights rename_weights(const Architecture& architecture, const Weights& weights, Naming naming);

}  // namespace shoal::gpt
