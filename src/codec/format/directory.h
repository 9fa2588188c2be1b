#pragma once

// A stream is a signature, the bricks' records, and a directory. The directory comes last, so that
// a stream can be written in one pass.

#include <shoal/codec.h>

#include "codec/format/recipe.h"

namespace shoal::codec {

/// Of the streams that are written. All earlier ones are read too.
inline constexpr int format_version = 2;

/// Where a brick's record lies in the stream.
struct Entry {
  std::int64_t offset;
  std::int64_t bytes;
  std::uint32_t checksum;
};

struct Directory {
  Info info;
  Bricks bricks;
  Model model;
  std::vector<Entry> entries;
};

std::uint32_t checksum_of(std::span<const std::byte> bytes);

/// What comes before the records.
std::span<const std::byte> stream_start();
/// What comes after them.
Bytes stream_end(const Directory& directory);

/// How long that is, by the stream's last bytes. It is 0 if they are not a stream's.
std::int64_t stream_end_bytes(std::span<const std::byte> stream);

/// So many bytes of the records may be `left_out` of `stream`.
Directory read_directory(std::span<const std::byte> stream, std::int64_t left_out = 0);

/// A brick's record, once its checksum is found right.
std::span<const std::byte> checked_record(std::span<const std::byte> stream,
                                          const Directory& directory, std::int64_t brick);

}  // namespace shoal::codec
