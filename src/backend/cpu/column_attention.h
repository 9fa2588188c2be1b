#pragma once

#include "backend/cpu/product/panels.h"

namespace shoal::cpu {

/// Some queries' attention to one head, with no dropout and no causal limit.
struct ColumnAttention {
  Matrix keys;
  Matrix values;
  /// [query, key], or no data.
  Matrix mask;
  float scale;
  bool zero_if_undefined;

  /// The queries that are best taken together.
  static std::int64_t query_unit();

  void attend(const Matrix& queries, float* output, std::int64_t row_stride) const;
};

}  // namespace shoal::cpu
