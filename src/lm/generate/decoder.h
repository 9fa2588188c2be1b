#pragma once

// Running a network on new tokens, with the keys and values of earlier ones cached.

#include "graph/compiled.h"
#include "lm/generate/kv_cache.h"
#include "lm/generate/matrix.h"
#include "lm/models/network.h"
#include "lm/models/stored_model.h"

namespace shoal::gpt {

/// The compiled steps, which any number of threads and caches may share.
class Decoder {
 public:
  /// Holds on to the model.
  Decoder(const StoredModel& model, Precision precision);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Whether the cache on the current device may be f16, and with it a GPU's activations.
  [[nodiscard]] bool may_narrow() const;
  [[nodiscard]] std::unique_ptr<KvCache> new_cache(DType dtype) const;

  /// Of the token after each of `tokens`, with no cache.
  [[nodiscard]] Array logits(std::span<const Token> tokens) const;

  // For these two, the cache must have reserved the sequences' pages. If they throw, it is lost.

  /// Reads the next `count` tokens. If those are the last, it gives the logits after them.
  std::optional<Array> read_prompt(KvCache& cache, Sequence& sequence, std::int64_t count) const;
  /// Reads the next token of each, and gives the logits after it: [sequence, token].
  Array read_tokens(KvCache& cache, std::span<Sequence* const> sequences) const;

 private:
  [[nodiscard]] Array embed(std::span<const Token> tokens,
                            std::span<const std::int32_t> positions) const;
  [[nodiscard]] Arrays trace_prompt(bool scores, const Arrays& inputs) const;
  [[nodiscard]] Arrays trace_tokens(const Arrays& inputs) const;

  const StoredModel& model_;
  const Architecture& architecture_ = model_.architecture;
  Precision precision_;
  CachedHeads heads_;
  std::map<std::string, Matrix> matrices_;
  /// The norms' weights, and the biases.
  Weights vectors_;
  Network network_;
  CompiledFunction read_part_;
  CompiledFunction read_last_part_;
  CompiledFunction read_tokens_;
};

}  // namespace shoal::gpt
