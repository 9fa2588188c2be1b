#include "backend/cpu/product/panels.h"

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/strided.h"

namespace shoal::cpu {

void Matrix::copy_to(float* target, std::int64_t target_row_stride) const {
  copy_rows(reinterpret_cast<std::byte*>(target), target_row_stride,
            reinterpret_cast<const std::byte*>(data), row_stride, column_stride, rows, columns,
            sizeof(float));
}

const float* widened(const Half* panel, std::int64_t columns, TileArguments<float>& given) {
  const std::int64_t tap_size = given.depth * columns;
  auto* const wide = scratch<Half, float>(given.taps * tap_size);
  auto* const wide_taps = scratch<Half, std::int64_t>(given.taps);
  for (std::int64_t tap = 0; tap < given.taps; ++tap) {
    wide_taps[tap] = tap * tap_size;
    widen(panel + given.b_taps[tap], tap_size, wide + wide_taps[tap]);
  }
  given.b_taps = wide_taps;
  return wide;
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

template <class Weight>
void Panels::multiply(const Matrix& a, const Weight* packed, float* sums, std::int64_t columns,
                      bool accumulate) const {
  const float** const rows = scratch<Panels, const float*>(a.rows);
  for (std::int64_t row = 0; row < a.rows; ++row) rows[row] = a.data + row * a.row_stride;
  multiply_table(a, rows, packed, sums, columns, accumulate);
}

template <class Weight>
void Panels::multiply_rows(const float* const* rows, std::int64_t count, const Weight* packed,
                           float* sums, bool accumulate) const {
  multiply_table({nullptr, count, depth_, 0}, rows, packed, sums, width_, accumulate);
}

template <class Weight>
void Panels::multiply_table(const Matrix& a, const float* const* rows, const Weight* packed,
                            float* sums, std::int64_t columns, bool accumulate) const {
  constexpr std::int64_t depth_step = 256;  // a panel's share stays in the first-level cache
  TileArguments<float> given = one_tap(a.column_stride, width_);
  for (std::int64_t k = 0; k < a.columns; k += depth_step) {
    given.a_offset = k * a.column_stride;
    given.depth = std::min(depth_step, a.columns - k);
    given.accumulate = accumulate || k > 0;
    for (std::int64_t column = 0; column < std::min(width_, columns); column += tile_->columns) {
      const bool is_last = column + tile_->columns >= std::min(width_, columns);
      const std::int64_t next_k = is_last ? k + given.depth : k;
      const std::int64_t next_column = is_last ? 0 : column + tile_->columns;
      run_tiles(*tile_, given, rows, a.rows, packed + column * depth_ + k * tile_->columns,
                sums + column,
                ahead_of(packed + next_column * depth_ + next_k * tile_->columns,
                         std::min(depth_step, a.columns - next_k) * tile_->columns));
    }
  }
}

template void Panels::multiply(const Matrix&, const float*, float*, std::int64_t, bool) const;
template void Panels::multiply(const Matrix&, const Half*, float*, std::int64_t, bool) const;
template void Panels::multiply_rows(const float* const*, std::int64_t, const float*, float*,
                                    bool) const;
template void Panels::multiply_rows(const float* const*, std::int64_t, const Half*, float*,
                                    bool) const;

}  // namespace shoal::cpu
