#pragma once

#include <functional>
#include <vector>

#include "backend/cpu/product/quantized_tasks.h"
#include "backend/cpu/simd/byte_products.h"

namespace shoal::cpu {

/// Signed 8-bit weights, packed for integer dot products as [panel, quad of depth, column, 4].
class BytePanels {
 public:
  /// Writes a column's codes over `depth` zeros.
  using ReadColumn = std::function<void(std::int64_t column, std::int8_t* codes)>;

  /// `depth` is a multiple of 4.
  BytePanels(std::int64_t depth, std::int64_t columns, const ReadColumn& read);

  /// The sum of each column's codes, padded to whole panels.
  [[nodiscard]] const std::vector<std::int32_t>& sums() const { return sums_; }
  [[nodiscard]] QuantizedSizes sizes(std::int64_t rows) const;

  /// `tiles` has all but its panels. Its `start` and `bias` are those of column 0, and its `sums`
  /// are those of the first of `columns`.
  void multiply(ByteTiles tiles, Range columns) const;

 private:
  std::int64_t depth_;
  std::int64_t columns_;
  std::vector<std::int32_t> sums_;
  Memory codes_;
  bool narrow_ = true;
};

}  // namespace shoal::cpu
