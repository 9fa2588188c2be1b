#pragma once

// How an array is cut into bricks. Inside the codec everything has four axes: those of length 1 are
// dropped, and others of length 1 are put in front.

#include <array>

#include "base/shape.h"

namespace shoal::codec {

inline constexpr int axes = 4;
inline constexpr int last_axis = axes - 1;
inline constexpr std::int64_t most_brick_cells = std::int64_t{1} << 22;

using Extent = std::array<std::int64_t, axes>;

inline std::int64_t rows_of(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }
inline std::int64_t cells_of(const Extent& extent) { return rows_of(extent) * extent[last_axis]; }

inline Extent strides_of(const Extent& extent) {
  return {extent[1] * extent[2] * extent[3], extent[2] * extent[3], extent[3], 1};
}

inline std::int64_t offset_of(const Extent& at, const Extent& strides) {
  return at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + at[3] * strides[3];
}

/// The coordinates of a cell, from its row-major position.
Extent coordinates_of(std::int64_t position, const Extent& extent);

/// Calls `visit(at, row)` with the first cell of each row and the row's number.
template <class Visit>
void for_each_row(const Extent& extent, const Visit& visit) {
  if (extent[last_axis] == 0) return;
  std::int64_t row = 0;
  for (Extent at{}; at[0] < extent[0]; ++at[0]) {
    for (at[1] = 0; at[1] < extent[1]; ++at[1]) {
      for (at[2] = 0; at[2] < extent[2]; ++at[2]) visit(at, row++);
    }
  }
}

/// Every `stride`-th row from `first`, up to `end`.
struct Rows {
  std::int64_t first;
  std::int64_t end;
  std::int64_t stride = 1;
};

template <class Visit>
void for_each_row(const Extent& extent, const Rows& rows, const Visit& visit) {
  Extent at = coordinates_of(rows.first * extent[last_axis], extent);
  for (std::int64_t row = rows.first; row < rows.end; row += rows.stride) {
    visit(at, row);
    for (at[2] += rows.stride; at[2] >= extent[2]; at[2] -= extent[2]) ++at[1];
    for (; at[1] >= extent[1]; at[1] -= extent[1]) ++at[0];
  }
}

/// `values`, one for each axis of `shape`, on the codec's four axes.
Extent on_four_axes(const Shape& shape, const Shape& values, std::int64_t padding);

struct Box {
  Extent origin;
  Extent extent;
};

/// Bricks are numbered in row-major order, and those at the far edges are cut short.
struct Bricks {
  Bricks() = default;
  Bricks(const Shape& shape, const Shape& brick_shape);

  [[nodiscard]] std::int64_t count() const { return cells_of(across); }
  [[nodiscard]] Box box(std::int64_t index) const;

  Extent array{};
  Extent brick{};
  Extent across{};
};

/// About `cells` cells, near a cube, and dividing the array evenly.
Shape choose_brick(const Shape& shape, std::int64_t cells);

}  // namespace shoal::codec
