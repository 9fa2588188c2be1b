#pragma once

// Products whose weights stay quantised in memory.

#include <shoal/ops.h>

#include <functional>
#include <optional>

#include "ops/linalg/normed_product.h"

namespace shoal {

/// A constant matrix of [depth, columns] that is quantised in blocks along its depth.
class BlockMatrix {
 public:
  /// `blocks` is a dense u8 constant of [column, byte]: see runtime/blocks.h.
  BlockMatrix(Array blocks, BlockFormat format, std::int64_t depth);

  /// `rows` times the matrix, in f32. If `may_round`, a CPU first rounds each block of each row to
  /// 8 bits, for its integer dot products.
  [[nodiscard]] Array multiply(const Array& rows, bool may_round) const;
  [[nodiscard]] ProductWeights weights() const { return {blocks_, format_}; }

 private:
  Array blocks_;
  BlockFormat format_;
  std::int64_t depth_;
  /// As f32 of [column, depth]. It is computed only for a gradient, or for rows of f64.
  Array expanded_;
};

/// Stands for `(a - a_zero)` times `(b - b_zero)`, plus `bias`.
struct ByteOperands {
  Array a;
  Array b;
  Array a_zero;
  /// For a convolution, this and the bias are vectors over the filters, or have one element.
  Array b_zero;
  /// f32, and 0 if the result is i32.
  Array bias = zeros({});
};

/// The same values as `composed(operands)`, which are i32 or f32. They come from integer dot
/// products, where the device has those and the operands are 8-bit integers that suit them. With a
/// `window`, whose lists are filled in, the product is a convolution.
Array byte_product(const ByteOperands& operands, const std::optional<Window>& window,
                   const std::function<Array(const ByteOperands&)>& composed);

}  // namespace shoal
