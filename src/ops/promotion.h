#pragma once

// The types that arrays are combined, summed and computed in. docs/arrays.md has the rules.

#include <shoal/ops.h>

#include <initializer_list>
#include <span>

#include "graph/weak.h"

namespace shoal {

/// The type that `arrays` are combined in.
DType common_type(std::span<const Array> arrays);
inline DType common_type(std::initializer_list<Array> arrays) {
  return common_type(std::span(arrays));
}

/// The same for a function whose result is never an integer.
DType common_float_type(std::initializer_list<Array> arrays);

/// As `astype`, for a type that promotion chose: unless `x` is a typed float, the result is weak.
Array promoted(const Array& x, DType dtype);

/// `dtype` if it is a float, and otherwise f32.
constexpr DType float_type(DType dtype) { return is_float(dtype) ? dtype : DType::f32; }

/// The type of a sum or product of `dtype`.
constexpr DType total_type(DType dtype) {
  return is_inexact(dtype) || dtype == DType::u64 ? dtype : DType::i64;
}

/// The type that kernels read integers of `dtype` in as indices.
constexpr DType index_type(DType dtype) { return dtype <= DType::i32 ? DType::i32 : DType::i64; }

/// The type of 4 or 8 bytes that kernels fold `dtype` in.
inline DType wide_type(DType dtype) {
  return is_float(dtype) ? real_type(dtype) : size_of(dtype) < 4 ? DType::i32 : dtype;
}

/// The cheapest type in which a sum of `count` elements of `dtype` cannot wrap before an i64 would.
inline DType accumulator_type(DType dtype, std::int64_t count) {
  return wide_type(size_of(dtype) == 1 && count <= 1 << 23 ? dtype : total_type(dtype));
}

/// `formula(x)` as a float. f16 is rounded only once, at the end.
template <class Formula>
Array as_float(const Array& x, const Formula& formula) {
  const DType dtype = is_complex(x.dtype()) ? DType::f32 : common_float_type({x});
  return promoted(formula(promoted(x, wide_type(dtype))), dtype);
}

}  // namespace shoal
