#pragma once

// The safetensors format: the length of a JSON header in 8 bytes, the header, and the arrays'
// bytes.

#include <shoal/array.h>

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "formats/stored_tensor.h"

namespace shoal {

/// bf16 and f16 become f32, and 16-bit integers i32.
std::map<std::string, Array> load_safetensors(const std::filesystem::path& path);

/// Reads only the header. Reading a tensor throws if the file has changed.
StoredTensors open_safetensors(const std::filesystem::path& path);

/// Hands the bytes of a file to `write`, in order.
void write_safetensors(const std::map<std::string, Array>& arrays,
                       const std::function<void(std::span<const std::byte>)>& write);

}  // namespace shoal
