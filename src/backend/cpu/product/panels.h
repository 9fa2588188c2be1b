#pragma once

// Small f32 matmuls on one thread, for kernels that have them as an inner step.

#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {

struct Matrix {
  const float* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride = 1;

  [[nodiscard]] Matrix transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }

  [[nodiscard]] Matrix rows_from(std::int64_t first, std::int64_t count) const {
    return {data + first * row_stride, count, columns, row_stride, column_stride};
  }

  void copy_to(float* target, std::int64_t target_row_stride) const;
};

/// Runs `kernel` down `count` rows of a table, which like `sums` has room for whole tiles. `given`
/// has all but the operands and the sums.
template <class T>
void run_tiles(const TileKernel<T>& kernel, TileArguments<T> given, const T* const* table,
               std::int64_t count, const T* panel, T* sums) {
  given.b = panel;
  for (std::int64_t row = 0; row < count; row += kernel.rows) {
    given.a = table + row;
    given.sums = sums + row * given.sums_stride;
    (count - row == 1 ? kernel.one_row : kernel.full)(given);
  }
}

/// Several rows share an f32 copy of what they read, which stays in the first-level cache.
void run_tiles(const TileKernel<float>& kernel, TileArguments<float> given,
               const float* const* table, std::int64_t count, const Half* panel, float* sums);

/// How a second operand is packed: as [panel, row, tile columns], padded with zeros.
class Panels {
 public:
  /// A multiple of every tile's rows.
  static constexpr std::int64_t row_unit = 24;

  Panels(std::int64_t depth, std::int64_t columns);

  /// The columns with their padding.
  [[nodiscard]] std::int64_t width() const { return width_; }
  [[nodiscard]] std::int64_t size() const { return depth_ * width_; }

  void pack(const Matrix& b, float* packed) const;
  /// Rows of `sums` are `width` apart. Those up to a multiple of `row_unit` are spoilt. `a` may
  /// have fewer columns than the depth, and only the first `columns` of the sums need be computed.
  template <class Weight>
  void multiply(const Matrix& a, const Weight* packed, float* sums,
                std::int64_t columns = max_elements, bool accumulate = false) const;
  /// The same for `count` dense rows of the whole depth, from a table with room for whole units.
  template <class Weight>
  void multiply_rows(const float* const* rows, std::int64_t count, const Weight* packed,
                     float* sums, bool accumulate) const;

 private:
  /// `a` gives the shape, and `rows` where each row starts.
  template <class Weight>
  void multiply_table(const Matrix& a, const float* const* rows, const Weight* packed, float* sums,
                      std::int64_t columns, bool accumulate) const;

  const TileKernel<float>* tile_;
  std::int64_t depth_;
  std::int64_t width_;
};

}  // namespace shoal::cpu
