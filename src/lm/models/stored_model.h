#pragma once

#include "hub/hub.h"
#include "lm/chat/text_format.h"
#include "lm/models/naming.h"

namespace shoal::gpt {

/// What a model's folder or file holds, whatever its layout.
struct StoredModel {
  Architecture architecture;
  TextFormat text;
  StoredWeights weights;

  /// All of them, in f32.
  [[nodiscard]] Weights read_weights() const;
};

/// A `hub::Check`: throws `Unsupported` for any model that `load_model` would refuse.
void check_download(const hub::Offers& files);

/// From a checkpoint, a folder in Hugging Face's layout or a GGUF file. Only a checkpoint's weights
/// are read at once, to check them.
StoredModel load_model(const std::filesystem::path& path);

/// Writes a new folder, in f32, that both `load_model` and transformers load.
void save_model(const StoredModel& model, const std::filesystem::path& folder);

}  // namespace shoal::gpt
