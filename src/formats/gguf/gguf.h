#pragma once

// llama.cpp's GGUF format, versions 2 and 3: a header of typed values and tensors' places, and then
// the tensors' bytes.

#include <nlohmann/json.hpp>

#include "formats/stored_tensor.h"

namespace shoal {

// NOLINTNEXTLINE(bugprone-exception-escape): as for any JSON value
struct Gguf {
  /// An object of the header's values. Its strings are bytes, which need not be UTF-8.
  nlohmann::json metadata;
  /// With their axes in row-major order, the reverse of the file's.
  StoredTensors tensors;
};

/// Fetches up to `count` bytes.
using ReadRange = std::function<std::string(std::uint64_t offset, std::uint64_t count)>;

/// Checks a file that may not be here yet, whose tensors therefore cannot be read.
Gguf read_gguf_header(const std::string& name, std::uint64_t size, const ReadRange& read);

/// With the other parts beside it, if it is the first of a split file. Reading a tensor throws if
/// its file has changed.
Gguf open_gguf(const std::filesystem::path& path);

}  // namespace shoal
