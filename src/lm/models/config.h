#pragma once

// transformers' config.json.

#include "lm/models/architecture.h"

namespace shoal::gpt {

/// Throws `Unsupported` for what would change a model's results and Shoal does not do. Messages
/// start with `source`.
Architecture parse_config(const std::string& text, const std::string& source);

/// For weights in f32. Unless `weights_file` is empty, transformers reads them from there.
std::string format_config(const Architecture& architecture, const std::string& weights_file);

}  // namespace shoal::gpt
