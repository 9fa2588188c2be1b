#include "core/dtype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace shoal {

std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto part) { return sizeof(part); }) * (is_complex(dtype) ? 2 : 1);
}

std::string_view name_of(DType dtype) {
  constexpr std::array names{"bool", "i8",  "u8",  "i32",       "u32",       "i64",
                             "f16",  "f32", "f64", "complex64", "complex128"};
  return names.at(static_cast<std::size_t>(dtype));
}

DType promote(DType a, DType b) {
  const auto [narrow, wide] = std::minmax(a, b);
  if (narrow == DType::i8 && wide == DType::u8) return DType::i32;
  if ((narrow == DType::i8 || narrow == DType::i32) && wide == DType::u32) return DType::i64;
  return is_complex(wide) && is_double(narrow) ? DType::complex128 : wide;
}

Half::Half(float value) {
  const auto word = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = word & 0x7fffffffU;
  std::uint32_t result = 0;
  if (magnitude > 0x7f800000U) {
    result = 0x7e00U;
  } else if (magnitude < 0x38800000U) {  // below 2^-14, halves are multiples of 2^-24
    result = static_cast<std::uint32_t>(std::nearbyint(std::abs(value) * 0x1p24F));
  } else {
    const std::uint32_t rounded = magnitude + 0xfffU + ((magnitude >> 13U) & 1U);
    result = std::min((rounded - 0x38000000U) >> 13U, 0x7c00U);
  }
  bits = static_cast<std::uint16_t>(result | ((word >> 16U) & 0x8000U));
}

Half::operator float() const {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t bias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
  const float value = magnitude < 0x400U ? static_cast<float>(magnitude) * 0x1p-24F
                                         : std::bit_cast<float>((magnitude << 13U) + bias);
  return (bits & 0x8000U) != 0 ? -value : value;
}

}  // namespace shoal
