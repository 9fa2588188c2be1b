#pragma once

#include <optional>

#include "base/dtype.h"
#include "base/per_axis.h"
#include "base/shape.h"

namespace shoal {

/// A permutation of axes, outermost in memory first.
using AxisOrder = PerAxis<int>;
/// Lengths or strides.
using Dims = PerAxis<std::int64_t>;

AxisOrder row_major_order(int rank);
AxisOrder inverse(const AxisOrder& order);
Dims permuted(const Dims& shape, const AxisOrder& order);

/// Where an array's elements lie in a storage. Strides and the offset count elements.
struct Layout {
  DType dtype = DType::f32;
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;

  static Layout dense(DType dtype, const Dims& shape);

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] std::int64_t size() const;
  /// Throws if they are more than an address can count, as may be in 32 bits.
  [[nodiscard]] std::size_t bytes() const;

  /// Row-major with no gaps, at any offset.
  [[nodiscard]] bool is_dense() const;
  /// Whether every position is the same element.
  [[nodiscard]] bool is_uniform() const;
  /// Whether every row is a run of whole, aligned fours.
  [[nodiscard]] bool lies_in_quads() const;
  /// The axes by falling stride. Those that never move, being broadcast or of length 1, stay put.
  [[nodiscard]] AxisOrder memory_order() const;

  [[nodiscard]] Layout permuted(const AxisOrder& order) const;
  [[nodiscard]] Layout broadcast(const Dims& target) const;
  [[nodiscard]] Layout with_unit_axis(int axis) const;
  /// Complex elements as pairs of reals, along one more axis.
  [[nodiscard]] Layout as_pairs() const;
  /// The same elements in the fewest axes; at least one.
  [[nodiscard]] Layout collapsed() const;
  /// Nothing, if the new shape needs a copy.
  [[nodiscard]] std::optional<Layout> reshaped(const Dims& target) const;

  bool operator==(const Layout&) const = default;
};

}  // namespace shoal
