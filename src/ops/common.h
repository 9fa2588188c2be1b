#pragma once

#include <shoal/ops.h>

#include <initializer_list>
#include <string_view>

#include "core/error.h"
#include "graph/node.h"

namespace shoal {

/// The type that `arrays` are combined in. A C++ number adopts the others' type, unless it is of a
/// higher kind: a fraction beside integers, or an integer beside bool.
DType common_type(std::initializer_list<Array> arrays);

/// `dtype` if it is a float, and otherwise f32.
constexpr DType float_type(DType dtype) { return is_float(dtype) ? dtype : DType::f32; }

/// The type of a sum or product of `dtype`.
inline DType total_type(DType dtype) { return size_of(dtype) == 1 ? DType::i32 : dtype; }

/// Positions for `axes`, in their order. Throws if one is out of range or named twice.
Axes normalize_axes(std::string_view function, const Axes& axes, int rank);

}  // namespace shoal
