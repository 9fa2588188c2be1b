#pragma once

#include "codec/format/directory.h"

namespace shoal::codec {

/// Reads a stream that is far away, as on a web server, and fetches only the bricks that it needs.
class RangeReader {
 public:
  /// Gives those ranges of the stream's bytes, joined.
  using Fetch = std::function<std::vector<std::byte>(std::span<const Range>)>;

  RangeReader(std::int64_t stream_bytes, Fetch fetch);

  [[nodiscard]] const Info& info() const { return directory_.info; }
  [[nodiscard]] Array read(const Selection& selection) const;

 private:
  [[nodiscard]] std::vector<std::byte> fetch(const std::vector<Range>& ranges) const;
  /// The stream with a byte in place of each brick but those, which are in order.
  [[nodiscard]] std::vector<std::byte> stream_of(std::span<const std::int64_t> bricks) const;

  Fetch fetch_;
  std::vector<std::byte> start_;
  Directory directory_;
};

}  // namespace shoal::codec
