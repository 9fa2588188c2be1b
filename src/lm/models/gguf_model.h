#pragma once

#include "formats/gguf/gguf.h"
#include "lm/models/stored_model.h"

namespace shoal::gpt {

/// Throws unless a file's header describes a model that Shoal runs. It reads no tensor.
void check_gguf_header(const Gguf& file, const std::string& source);

StoredModel load_gguf_model(const std::filesystem::path& path);

}  // namespace shoal::gpt
