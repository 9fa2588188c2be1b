#include "ops/promotion.h"

#include "ops/complex.h"

namespace shoal {
namespace {

int kind_of(DType dtype) {
  return is_complex(dtype) ? 3 : is_float(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

DType combined_type(std::span<const Array> arrays, DType least) {
  DType numbers = least;
  DType weak = DType::boolean;
  DType typed = DType::boolean;
  for (const Array& array : arrays) {
    DType& type = Node::of(array).number ? numbers : is_weak(array) ? weak : typed;
    type = promote(type, array.dtype());
  }
  if (is_inexact(typed)) {
    if (!is_inexact(weak)) return typed;
    return promote(typed, is_complex(weak) ? DType::complex64 : DType::f32);
  }
  DType result = promote(typed, weak);
  if (kind_of(numbers) > kind_of(result)) result = numbers;
  // f32 cannot hold every integer of 32 bits.
  return is_inexact(result) && size_of(typed) >= 4 ? promote(result, DType::f64) : result;
}

}  // namespace

DType common_type(std::span<const Array> arrays) { return combined_type(arrays, DType::boolean); }

DType common_float_type(std::initializer_list<Array> arrays) {
  return combined_type(arrays, DType::f32);
}

Array promoted(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (is_complex(x.dtype()) || is_complex(dtype)) return cast_complex(x, dtype, promoted);
  if (is_typed_float(x) || (dtype != DType::f32 && dtype != DType::f64)) return astype(x, dtype);
  if (is_weak(x)) return dtype == DType::f64 ? in_double(x) : astype(x, dtype);
  const Array exact = weakened(astype(x, DType::f64));
  return dtype == DType::f64 ? exact : weakened(astype(x, dtype), exact, {&x, 1});
}

}  // namespace shoal
