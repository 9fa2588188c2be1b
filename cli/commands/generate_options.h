#pragma once

#include <shoal/gpt.h>

#include "command.h"
#include "precision_option.h"

namespace shoal::cli {

/// The arguments that `generate` and `chat` share: the model, and how its tokens are drawn.
class GenerationArguments {
 public:
  void declare(Arguments& arguments);

  /// Downloads it, unless it is local or cached.
  [[nodiscard]] gpt::Model load_model() const;
  /// With the default limit on tokens, which each command sets in its own way.
  [[nodiscard]] gpt::GenerateOptions options() const;

 private:
  std::string model_;
  gpt::GenerateOptions options_;
  int seed_ = 0;
  PrecisionOption precision_{"auto"};
};

/// What a report calls the reason that it ended.
const char* stopped_by(const gpt::Generation& generation);

}  // namespace shoal::cli
