#pragma once

// A model's file without the bulk of its weights, so that loading need not read them.

#include <functional>
#include <string>
#include <string_view>

#include "base/export.h"
#include "platform/byte_source.h"

namespace shoal::onnx {

/// Keys of `external_data`, which say where in the file an outline's tensor has its data.
inline constexpr std::string_view outline_offset_key = "shoal_offset";
inline constexpr std::string_view outline_length_key = "shoal_length";

/// A ModelProto in which each large tensor has an empty data field, and those two keys. Damage is
/// passed on, for the parser to report.
SHOAL_PRIVATE_API std::string read_outline(const ByteSource& file);

/// Gives up to `count` bytes of a file.
using ReadAt = std::function<std::string(std::uint64_t offset, std::uint64_t count)>;

/// A ModelProto whose graph has only nodes, as many of them as a few slow reads can find.
std::string read_skeleton(std::uint64_t size, const ReadAt& read);

}  // namespace shoal::onnx
