#pragma once

#include <shoal/ops.h>

#include <string_view>

#include "base/error.h"
#include "graph/node.h"
#include "ops/axes.h"
#include "ops/promotion.h"

namespace shoal {

/// Throws in the name of `function` unless `indices` are integers.
void require_integers(std::string_view function, const Array& indices);

/// For whole numbers held as floats, 1 where they are equal and 0 elsewhere. Unlike `equal`, it has
/// a vector form on every device.
Array one_where_equal(const Array& a, const Array& b);

/// A sum in the type of `x`, which wraps as products of integers do.
Array wrapping_sum(const Array& x, const Axes& axes);

/// Positions for `axes`, in their order. Throws if one is out of range or named twice.
Axes normalize_axes(std::string_view function, const Axes& axes, int rank);

}  // namespace shoal
