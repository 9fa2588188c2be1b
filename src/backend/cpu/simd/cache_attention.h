#pragma once

// The inner loops of attention over a paged cache.

#include <cstdint>

namespace shoal::cpu {

/// Some queries that share their keys, and a run of those keys.
struct AttentionPart {
  static constexpr std::int64_t most_keys = 256;

  /// Dense, and already scaled. The features are a multiple of 16.
  const float* queries;
  std::int64_t query_count;
  std::int64_t features;
  const void* cache;
  bool is_half;
  /// In elements of the cache.
  const std::int64_t* key_offsets;
  std::int64_t key_count;
  std::int64_t value_offset;
  /// For each query, its weighted values; then its highest score, and the total of its weights,
  /// which are relative to that.
  float* results;

  [[nodiscard]] std::int64_t result_length() const { return features + 2; }
};

void attend_to_part(const AttentionPart& part);

}  // namespace shoal::cpu
