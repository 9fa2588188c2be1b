#pragma once

#include "graph/compiled.h"
#include "lm/generate/sampler.h"

namespace shoal::gpt {

/// Brings a step's logits to the samplers. A GPU picks each row's likeliest tokens itself, so that
/// only those are read back. The draw stays on the host, where a seed means the same on any device.
class Scores {
 public:
  Scores();

  /// Starts what `draw` will read. `logits` is [sampler, token].
  [[nodiscard]] Array highest(const Array& logits, std::span<Sampler* const> samplers) const;
  static Token draw(const Array& logits, const Array& highest, std::int64_t row, Sampler& sampler);

 private:
  CompiledFunction pick_;
};

}  // namespace shoal::gpt
