#pragma once

#include <shoal/indexing.h>

#include "runtime/elementwise.h"

namespace shoal {

/// The identity of `op`, with `length` along `axis`, into which `updates` are folded where `take`
/// would pick them. The result has a `wide_type`. Only a sum may have no updates.
Array scatter_fold(Op op, const Array& updates, const Array& indices, int axis,
                   std::int64_t length);

/// `x` with `values` of its type at the vector `indices` along an axis, in the memory of `x` if
/// that can be donated. An index that comes twice must have the same values. It has no gradient.
Array overwrite(const Array& x, const Array& indices, const Array& values, int axis);
bool can_overwrite(DType dtype);
/// Whether `overwrite` is the better way to put `part` into `whole`.
bool is_small_part(const Array& part, const Array& whole);

inline Array scatter_sum(const Array& updates, const Array& indices, int axis,
                         std::int64_t length) {
  return scatter_fold(Op::add, updates, indices, axis, length);
}

}  // namespace shoal
