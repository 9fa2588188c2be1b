#include "base/dtype.h"

#include <algorithm>
#include <array>

namespace shoal {

std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto part) { return sizeof(part); }) * (is_complex(dtype) ? 2 : 1);
}

std::string_view name_of(DType dtype) {
  constexpr std::array names{"bool", "i8",  "u8",   "i16", "u16", "i32",       "u32",       "u64",
                             "i64",  "f16", "bf16", "f32", "f64", "complex64", "complex128"};
  return names.at(static_cast<std::size_t>(dtype));
}

DType promote(DType a, DType b) {
  const auto [narrow, wide] = std::minmax(a, b);
  if (narrow == DType::u64 && wide == DType::i64) return DType::f64;
  if (is_signed_integer(narrow)) {
    if (wide == DType::u8) return DType::i16;
    if (wide == DType::u16) return DType::i32;
    if (wide == DType::u32) return DType::i64;
    if (wide == DType::u64) return DType::f64;
  }
  if (narrow == DType::f16 && wide == DType::bf16) return DType::f32;
  return is_complex(wide) && is_double(narrow) ? DType::complex128 : wide;
}

}  // namespace shoal
