#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/shape.h"

namespace shoal::cpu {

inline constexpr std::int64_t cache_line = 64;

/// Into the second-level cache, so that the first keeps what is in use.
inline void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

inline void prefetch(const void* first, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += cache_line) {
    prefetch(static_cast<const std::byte*>(first) + at);
  }
}

/// Prefetches some memory a little at a time, so that arithmetic goes on meanwhile.
class Prefetcher {
 public:
  /// It will be done in so many steps.
  explicit Prefetcher(std::int64_t steps) : steps_(steps) {}

  /// `rows` of `bytes` each, which are `stride` bytes apart. Only the first few calls count.
  void add(const void* first, std::int64_t bytes, std::int64_t rows = 1, std::int64_t stride = 0) {
    if (count_ == streams_.size() || bytes <= 0 || rows <= 0) return;
    streams_[count_++] = {static_cast<const std::byte*>(first), bytes, rows, stride,
                          ceil_div(rows * ceil_div(bytes, cache_line), steps_) * cache_line};
  }

  void step() {
    for (Stream& stream : std::span(streams_).first(count_)) {
      for (std::int64_t left = stream.share; left > 0 && stream.rows > 0;) {
        const std::int64_t bytes = std::min(left, round_up(stream.bytes - stream.done, cache_line));
        prefetch(stream.row + stream.done, bytes);
        left -= bytes;
        stream.done += bytes;
        if (stream.done < stream.bytes || --stream.rows == 0) continue;
        stream.done = 0;
        stream.row += stream.stride;
      }
    }
  }

 private:
  struct Stream {
    const std::byte* row;
    std::int64_t bytes;
    std::int64_t rows;
    std::int64_t stride;
    /// The bytes of one step.
    std::int64_t share;
    std::int64_t done = 0;
  };

  std::int64_t steps_;
  std::array<Stream, 4> streams_{};
  std::size_t count_ = 0;
};

}  // namespace shoal::cpu
