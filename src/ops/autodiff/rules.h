#pragma once

// What each primitive passes back to its inputs, written in array functions.

#include "graph/tape.h"
#include "ops/indexing/scatter.h"

namespace shoal {

Gradients gradients_of(const Backward& step);

/// Undoes the broadcasting and the promotion of `x`.
Array fitted_to(const Array& gradient, const Array& x);

Gradients elementwise_gradients(Op op, const Backward& step);
Gradients conv_gradients(const primitive::Conv& conv, const Backward& step);
Array pool_gradient(const primitive::Pool& pool, const Backward& step);

/// `x`, cut or padded with zeros at the end of an axis.
Array with_length(const Array& x, int axis, std::int64_t length);

}  // namespace shoal
