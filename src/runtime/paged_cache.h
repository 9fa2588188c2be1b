#pragma once

// A decoder's KV cache. One layer's is f32 or f16 of [page, key or value, head, slot, feature]. A
// sequence is a list of pages, so it grows without being copied, and sequences can share a prefix.

#include <cstdint>

#include "base/shape.h"

namespace shoal {

/// How a layer's rows of queries, keys and values, side by side, meet its cache.
struct CachedHeads {
  static constexpr std::int64_t page_slots = 16;

  /// The columns of a row's places. Its slot counts through all the pages.
  enum Place : std::uint8_t { slot, position, first_page };
  /// The inputs of both kinds of work, all dense. Only attention has the last.
  ///
  ///   rows: f32 [row, (heads + 2 * kv_heads) * features]
  ///   places: i32 [row, place]
  ///   angles: f32 [row, features], RoPE's cosines and then its sines
  ///   key_weight, query_weight: f32 [features], of their norms
  enum Input : std::uint8_t { rows, places, angles, key_weight, query_weight };

  std::int64_t heads = 1;
  std::int64_t kv_heads = 1;
  std::int64_t features = 1;
  /// Whether queries and keys get an RMS norm, and then RoPE.
  bool normed = false;
  bool rotary = false;
  double epsilon = 0;

  /// In the cache, where the spare ones stay 0.
  [[nodiscard]] std::int64_t padded_features() const { return round_up(features, 16); }
  [[nodiscard]] std::int64_t row_length() const { return (heads + 2 * kv_heads) * features; }
  /// From a key to its value.
  [[nodiscard]] std::int64_t value_offset() const {
    return kv_heads * page_slots * padded_features();
  }
  [[nodiscard]] std::int64_t key_offset(std::int64_t page, std::int64_t head,
                                        std::int64_t place) const {
    return 2 * page * value_offset() + (head * page_slots + place) * padded_features();
  }

  bool operator==(const CachedHeads&) const = default;
};

}  // namespace shoal
