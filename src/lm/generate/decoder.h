#pragma once

// Running a network one token at a time, with the keys and values of earlier ones cached.

#include <shoal/gpt.h>

#include "graph/compiled.h"
#include "lm/models/network.h"

namespace shoal::gpt {

/// The compiled steps, which any number of sequences may share.
class Decoder {
 public:
  /// Holds on to both. The weights should be constants.
  Decoder(const Architecture& architecture, const Weights& weights, Precision precision);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  struct Sequence {
    /// Those that the network sees.
    Tokens tokens;
    /// For each layer, [capacity, 2 * width]: keys beside values.
    Arrays caches;
    /// Of the next token.
    Array logits;
  };

  /// Of a prompt longer than the context, only the end counts.
  [[nodiscard]] Sequence start(std::span<const Token> prompt) const;
  void extend(Sequence& sequence, Token token) const;

 private:
  [[nodiscard]] Array embed(std::span<const Token> tokens, std::int64_t first_position) const;
  [[nodiscard]] Array with_room(const Array& cache, std::int64_t length) const;
  [[nodiscard]] Array to_cache(const Array& projected, const Heads& heads) const;
  [[nodiscard]] Arrays trace_prompt(const Arrays& inputs) const;
  [[nodiscard]] Arrays trace_token(const Arrays& inputs) const;

  const Architecture& architecture_;
  Network network_;
  Precision precision_;
  /// On the host, where looking up a row costs no launch.
  Array token_table_;
  std::span<const std::byte> token_rows_;
  std::span<const float> position_table_;
  ArrayFunction read_prompt_;
  CompiledFunction read_token_;
};

}  // namespace shoal::gpt
