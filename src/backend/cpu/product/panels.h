#pragma once

// Small f32 matmuls on one thread, for kernels that have them as an inner step.

#include <span>

#include "backend/cpu/prefetch.h"
#include "backend/cpu/simd/simd.h"
#include "backend/cpu/strided.h"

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

/// Makes rows that are `stride` apart dense, in place.
template <class T>
void close_up(T* values, std::int64_t rows, std::int64_t stride, std::int64_t columns) {
  if (stride == columns) return;
  copy_rows(reinterpret_cast<std::byte*>(values + columns), columns,
            reinterpret_cast<const std::byte*>(values + stride), stride, 1, rows - 1, columns,
            sizeof(T));
}

/// What a matmul's tiles have in common.
inline TileArguments<float> one_tap(std::int64_t a_depth_stride, std::int64_t sums_stride) {
  static constexpr std::int64_t only_tap = 0;
  TileArguments<float> given{};
  given.a_depth_stride = a_depth_stride;
  given.b_taps = &only_tap;
  given.taps = 1;
  given.sums_stride = sums_stride;
  return given;
}

/// The weights that a product reads next.
using Ahead = std::span<const std::byte>;

template <class Weight>
Ahead ahead_of(const Weight* weights, std::int64_t count) {
  return std::as_bytes(std::span(weights, count));
}

/// An f32 copy of what `given` reads of `panel`, which stays in the first-level cache. It points
/// `given` at the copy's taps.
const float* widened(const Half* panel, std::int64_t columns, TileArguments<float>& given);

/// Runs `kernel` down `count` rows of a table. `given` has all but the operands and the sums. The
/// tiles prefetch `ahead` between them, and `before_tile` is told the first row of each.
template <class T, class Weight, class BeforeTile>
void run_tiles(const TileKernel<T>& kernel, TileArguments<T> given, const T* const* table,
               std::int64_t count, const Weight* panel, T* sums, Ahead ahead,
               BeforeTile before_tile) {
  given.b = panel;
  if constexpr (!std::is_same_v<T, Weight>) {
    if (count == 1 && kernel.one_row_of_halves != nullptr) {
      given.a = table;
      given.sums = sums;
      given.ahead = reinterpret_cast<const std::byte*>(panel);
      kernel.one_row_of_halves(given);
      return;
    }
    given.b = widened(panel, kernel.columns, given);
  }
  // The slowest pace that covers it all. One tile alone is left to the hardware's prefetcher.
  const std::int64_t steps = given.taps * given.depth;
  std::int64_t pace = 1;
  while (pace < cache_line && pace * steps * count < std::ssize(ahead) * kernel.rows) pace *= 2;
  for (std::int64_t row = 0; row < count; row += kernel.rows) {
    const bool fetches = count > kernel.rows && std::ssize(ahead) >= pace * steps;
    given.ahead = fetches ? ahead.data() : static_cast<const std::byte*>(given.b);
    given.ahead_step = fetches ? pace : 0;
    ahead = ahead.subspan(given.ahead_step * steps);
    given.row = row;
    given.a = table + row;
    given.sums = sums + row * given.sums_stride;
    before_tile(row);
    kernel.of_rows[std::min<std::int64_t>(count - row, kernel.rows) - 1](given);
  }
}

template <class T, class Weight>
void run_tiles(const TileKernel<T>& kernel, const TileArguments<T>& given, const T* const* table,
               std::int64_t count, const Weight* panel, T* sums, Ahead ahead = {}) {
  run_tiles(kernel, given, table, count, panel, sums, ahead, [](std::int64_t /*row*/) {});
}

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
  /// Rows of `sums` are `width` apart. `a` may have fewer columns than the depth, and only the
  /// first `columns` of the sums need be computed.
  template <class Weight>
  void multiply(const Matrix& a, const Weight* packed, float* sums,
                std::int64_t columns = max_elements, bool accumulate = false) const;
  /// The same for `count` dense rows of the whole depth, from a table.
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
