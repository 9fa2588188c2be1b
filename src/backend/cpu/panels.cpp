#include "backend/cpu/panels.h"

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/strided.h"

namespace shoal::cpu {

void Matrix::copy_to(float* target, std::int64_t target_row_stride) const {
  copy_rows(reinterpret_cast<std::byte*>(target), target_row_stride,
            reinterpret_cast<const std::byte*>(data), row_stride, column_stride, rows, columns,
            sizeof(float));
}

Panels::Panels(std::int64_t depth, std::int64_t columns)
    : tile_(&product_kernels<float>().tile_for(columns)),
      depth_(depth),
      width_(round_up(columns, tile_->columns)) {}

void Panels::pack(const Matrix& b, float* packed) const {
  for (std::int64_t column = 0; column < width_; column += tile_->columns) {
    Matrix part = b;
    part.data += column * b.column_stride;
    part.columns = std::min<std::int64_t>(tile_->columns, b.columns - column);
    float* const panel = packed + column * depth_;
    if (part.columns < tile_->columns) std::fill_n(panel, depth_ * tile_->columns, 0.0F);
    part.copy_to(panel, tile_->columns);
  }
}

void Panels::multiply(const Matrix& a, const float* packed, float* sums, std::int64_t columns,
                      bool accumulate) const {
  constexpr std::int64_t depth_step = 256;  // a panel's share stays in the first-level cache
  constexpr std::int64_t only_tap = 0;
  const std::int64_t room = round_up(a.rows, row_unit);
  const float** const rows = scratch<Panels, const float*>(room);
  for (std::int64_t row = 0; row < room; ++row) {
    rows[row] = a.data + std::min(row, a.rows - 1) * a.row_stride;
  }
  TileArguments<float> given{};
  given.a_depth_stride = a.column_stride;
  given.b_taps = &only_tap;
  given.taps = 1;
  given.sums_stride = width_;
  for (std::int64_t k = 0; k < a.columns; k += depth_step) {
    given.a_offset = k * a.column_stride;
    given.depth = std::min(depth_step, a.columns - k);
    given.accumulate = accumulate || k > 0;
    for (std::int64_t column = 0; column < std::min(width_, columns); column += tile_->columns) {
      given.b = packed + column * depth_ + k * tile_->columns;
      tile_->run(given, rows, a.rows, sums + column);
    }
  }
}

}  // namespace shoal::cpu
