#pragma once

// The limits on JSON, which apply before it is parsed.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace shoal {

/// Copying or comparing a parsed value recurses, so a deep one would overflow the stack.
void check_json_depth(std::string_view text);

inline constexpr std::int64_t most_json_bytes = 64 << 20;

/// The text of a JSON file, if it is within the limits on size and depth.
std::string read_json_text(const std::filesystem::path& path,
                           std::int64_t most_bytes = most_json_bytes);

}  // namespace shoal
