#pragma once

// The softmax of column_attention.cpp, down the columns of a panel: a row for each key, and a
// column for each query. It takes the keys a part at a time.

#include <cstdint>

namespace shoal::cpu {

struct RunningSoftmax {
  /// Whole vectors.
  std::int64_t queries;
  float scale;
  /// For each query, the largest score so far, and the sum of the weights relative to that. They
  /// start as the lowest finite number and 0.
  float* peaks;
  float* totals;
  /// [feature, query]: the values so far, weighted in the same way.
  float* sums;
  std::int64_t features;
};

/// What is added to the scaled scores: a value for each key, `stride` apart, or else a whole panel.
struct ScoreMask {
  const float* values;
  std::int64_t stride;
  bool is_panel;
};

/// Turns the scores of some more keys into weights, in place, and brings `state` to the new peaks.
void weigh_keys(const RunningSoftmax& state, float* scores, std::int64_t keys, ScoreMask mask);

}  // namespace shoal::cpu
