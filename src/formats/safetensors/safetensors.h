#pragma once

// The safetensors format: the length of a JSON header in 8 bytes, the header, and the arrays'
// bytes.

#include <shoal/array.h>

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>

namespace shoal {

enum class Reading : std::uint8_t {
  at_once,
  /// The f32 arrays are constants that read the file when they are needed, and throw if it has
  /// changed. A small file is copied instead.
  deferred,
};

/// bf16 and f16 become f32, and 16-bit integers i32.
std::map<std::string, Array> load_safetensors(const std::filesystem::path& path,
                                              Reading reading = Reading::at_once);

/// Hands the bytes of a file to `write`, in order.
void write_safetensors(const std::map<std::string, Array>& arrays,
                       const std::function<void(std::span<const std::byte>)>& write);

}  // namespace shoal
