#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#pragma GCC visibility push(default)
namespace shoal {

enum class DType : std::uint8_t {
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  u64,
  i64,
  f16,
  bf16,  ///< f32's range with 8 bits of precision
  f32,
  f64,
  complex64,
  complex128
};

/// Bytes in one element.
std::size_t size_of(DType dtype);

/// "bool", "i8", "f32" and so on.
std::string_view name_of(DType dtype);

/// The element type that holds a `T`. f16 has no C++ type: convert it with `astype`.
template <class T>
consteval DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    return DType::i8;
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return DType::u8;
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    return DType::i16;
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return DType::u16;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return DType::i32;
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return DType::u32;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return DType::u64;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return DType::i64;
  } else if constexpr (std::is_same_v<T, float>) {
    return DType::f32;
  } else if constexpr (requires(T value) { value.imag(); }) {  // std::complex
    return dtype_of<typename T::value_type>() == DType::f32 ? DType::complex64 : DType::complex128;
  } else {
    static_assert(std::is_same_v<T, double>, "no Shoal element type holds this C++ type");
    return DType::f64;
  }
}

}  // namespace shoal
#pragma GCC visibility pop
