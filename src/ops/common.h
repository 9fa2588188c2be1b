#pragma once

#include <shoal/ops.h>

#include <initializer_list>
#include <string_view>

#include "core/error.h"
#include "graph/node.h"
#include "ops/axes.h"

namespace shoal {

/// The type that `arrays` are combined in. A C++ number adopts the others' type, unless it is of a
/// higher kind: a fraction beside integers, or an integer beside bool.
DType common_type(std::initializer_list<Array> arrays);

/// `dtype` if it is a float, and otherwise f32.
constexpr DType float_type(DType dtype) { return is_float(dtype) ? dtype : DType::f32; }

/// The type of a sum or product of `dtype`.
inline DType total_type(DType dtype) { return size_of(dtype) == 1 ? DType::i32 : dtype; }

/// The type of 4 or 8 bytes that kernels fold `dtype` in.
inline DType wide_type(DType dtype) {
  return is_float(dtype) ? real_type(dtype) : total_type(dtype);
}

/// `formula(x)` as a float. f16 is rounded only once, at the end.
template <class Formula>
Array as_float(const Array& x, const Formula& formula) {
  const DType dtype = float_type(x.dtype());
  return astype(formula(astype(x, wide_type(dtype))), dtype);
}

/// Throws in the name of `function` unless `indices` are integers.
void require_integers(std::string_view function, const Array& indices);

/// For whole numbers held as floats, 1 where they are equal and 0 elsewhere. Unlike `equal`, it has
/// a vector form on every device.
Array one_where_equal(const Array& a, const Array& b);

/// Positions for `axes`, in their order. Throws if one is out of range or named twice.
Axes normalize_axes(std::string_view function, const Axes& axes, int rank);

}  // namespace shoal
