#pragma once

#include "gpt/network.h"
#include "gpt/tokenizer.h"

namespace shoal::gpt {

/// What a model's folder holds, whatever its layout.
struct StoredModel {
  Architecture architecture;
  Tokenizer tokenizer;
  Weights weights;
  bool chat = false;
};

/// Hugging Face's config.json. Throws `Unsupported` for any model but a GPT-2.
Architecture read_config(const std::filesystem::path& path);

/// From a checkpoint, or from Hugging Face's config.json, model.safetensors and tokenizer.json.
StoredModel load_model(const std::filesystem::path& folder);

}  // namespace shoal::gpt
