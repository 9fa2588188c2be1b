#pragma once

#include <shoal/dtype.h>

#include <bit>
#include <type_traits>

#include "base/export.h"

namespace shoal {

constexpr bool is_float(DType dtype) { return dtype >= DType::f16 && dtype <= DType::f64; }

/// These are only stored: they are computed in f32.
constexpr bool is_16_bit_float(DType dtype) { return dtype == DType::f16 || dtype == DType::bf16; }

constexpr bool is_complex(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

constexpr bool is_inexact(DType dtype) { return is_float(dtype) || is_complex(dtype); }

constexpr bool is_integer(DType dtype) { return dtype > DType::boolean && dtype <= DType::i64; }

constexpr bool is_signed_integer(DType dtype) {
  return dtype == DType::i8 || dtype == DType::i16 || dtype == DType::i32 || dtype == DType::i64;
}

constexpr bool is_64_bit_integer(DType dtype) { return dtype == DType::i64 || dtype == DType::u64; }

constexpr bool is_double(DType dtype) { return dtype == DType::f64 || dtype == DType::complex128; }

/// The float and the complex type with the precision that `dtype` is computed in.
constexpr DType real_type(DType dtype) { return is_double(dtype) ? DType::f64 : DType::f32; }
constexpr DType complex_type(DType dtype) {
  return is_double(dtype) ? DType::complex128 : DType::complex64;
}

/// The type of a result that combines both. Unlike in NumPy, a float keeps its width beside any
/// integer, so that nothing becomes f64 unasked. Only u64 beside a signed integer does.
DType promote(DType a, DType b);

/// An IEEE binary16 value.
struct SHOAL_PRIVATE_API Half {
  std::uint16_t bits = 0;

  Half() = default;
  explicit Half(float value);
  explicit operator float() const;
};

/// A bfloat16 value: the upper half of an f32.
struct BFloat {
  std::uint16_t bits = 0;

  BFloat() = default;
  /// Rounds to the nearest, and a tie to even.
  explicit BFloat(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
    bits = is_nan ? wide >> 16U | 0x40U : (wide + 0x7fffU + (wide >> 16U & 1U)) >> 16U;
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class T>
inline constexpr bool is_16_bit_float_v = std::is_same_v<T, Half> || std::is_same_v<T, BFloat>;

/// Calls `visitor` with a value of the C++ type that stores `dtype`, or each part of it.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor visitor) {
  switch (dtype) {
    case DType::boolean:
      return visitor(bool{});
    case DType::i8:
      return visitor(std::int8_t{});
    case DType::u8:
      return visitor(std::uint8_t{});
    case DType::i16:
      return visitor(std::int16_t{});
    case DType::u16:
      return visitor(std::uint16_t{});
    case DType::i32:
      return visitor(std::int32_t{});
    case DType::u32:
      return visitor(std::uint32_t{});
    case DType::u64:
      return visitor(std::uint64_t{});
    case DType::i64:
      return visitor(std::int64_t{});
    case DType::f16:
      return visitor(Half{});
    case DType::bf16:
      return visitor(BFloat{});
    case DType::f32:
    case DType::complex64:
      return visitor(float{});
    case DType::f64:
    case DType::complex128:
      break;
  }
  return visitor(double{});
}

}  // namespace shoal
