#pragma once

#include "formats/safetensors/safetensors.h"
#include "hub/hub.h"
#include "lm/models/network.h"
#include "lm/tokenizer/tokenizer.h"

namespace shoal::gpt {

/// What a model's folder holds, whatever its layout.
struct StoredModel {
  Architecture architecture;
  Tokenizer tokenizer;
  Weights weights;
  bool chat = false;
};

/// A `hub::Check`: throws `Unsupported` for any model but a GPT-2.
void check_download(const hub::Offers& files);

/// From a checkpoint, or from Hugging Face's config.json, model.safetensors and tokenizer.json.
/// A checkpoint is always read at once, to check it.
StoredModel load_model(const std::filesystem::path& folder, Reading reading = Reading::at_once);

}  // namespace shoal::gpt
