#pragma once

#include <shoal/indexing.h>

#include "runtime/elementwise.h"

namespace shoal {

/// The identity of `op`, with `length` along `axis`, into which `updates` are folded where `take`
/// would pick them. The result has a `wide_type`. Only a sum may have no updates.
Array scatter_fold(Op op, const Array& updates, const Array& indices, int axis,
                   std::int64_t length);

inline Array scatter_sum(const Array& updates, const Array& indices, int axis,
                         std::int64_t length) {
  return scatter_fold(Op::add, updates, indices, axis, length);
}

}  // namespace shoal
