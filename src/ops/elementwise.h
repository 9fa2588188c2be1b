#pragma once

#include "graph/node.h"

namespace shoal {

/// Broadcasts and promotes the arguments, with no check of their values.
Array apply(Op op, std::initializer_list<Array> arguments);

/// -1 if `x` is a number below every value of the integer type `dtype`, 1 if above, and else 0.
int side_of_range(const Array& x, DType dtype);

}  // namespace shoal
