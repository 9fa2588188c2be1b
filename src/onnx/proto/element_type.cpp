#include "onnx/proto/element_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/dtype.h"
#include "base/error.h"

namespace shoal::onnx {
namespace {

using enum Encoding;

// In the order of their codes, which start at 1.
constexpr auto types = std::to_array<ElementType>({
    {"float", 32, DType::f32},
    {"uint8", 8, DType::u8},
    {"int8", 8, DType::i8},
    {"uint16", 16, DType::u16},
    {"int16", 16, DType::i16},
    {"int32", 32, DType::i32},
    {"int64", 64, DType::i64},
    {"string"},
    {"bool", 8, DType::boolean},
    {"float16", 16, DType::f16},
    {"double", 64, DType::f64},
    {"uint32", 32, DType::u32},
    {"uint64", 64, DType::u64},
    {"complex64"},
    {"complex128"},
    {"bfloat16", 16, DType::f32, ieee, 7, 127},
    {"float8e4m3fn", 8, DType::f32, nan_at_top, 3, 7},
    {"float8e4m3fnuz", 8, DType::f32, nan_at_minus_zero, 3, 8},
    {"float8e5m2", 8, DType::f32, ieee, 2, 15},
    {"float8e5m2fnuz", 8, DType::f32, nan_at_minus_zero, 2, 16},
    {"uint4", 4, DType::u8, unsigned_integer},
    {"int4", 4, DType::i8, signed_integer},
    {"float4e2m1", 4, DType::f32, finite, 1, 1},
    {"float8e8m0", 8, DType::f32, power_of_two, 0, 127},
    {"uint2", 2, DType::u8, unsigned_integer},
    {"int2", 2, DType::i8, signed_integer},
    {"float6e2m3"},
    {"float6e3m2"},
});

float decode(const ElementType& type, std::uint32_t stored) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  if (type.encoding == power_of_two) {
    return stored == 255 ? nan : std::ldexp(1.0F, static_cast<int>(stored) - type.exponent_bias);
  }
  const std::uint32_t sign = 1U << (type.bits - 1);
  const std::uint32_t magnitude = stored & (sign - 1);
  const std::uint32_t one = 1U << type.mantissa_bits;
  const std::uint32_t infinity = sign - one;
  if ((type.encoding == ieee && magnitude > infinity) ||
      (type.encoding == nan_at_top && magnitude == sign - 1) ||
      (type.encoding == nan_at_minus_zero && stored == sign)) {
    return nan;
  }
  const int exponent = static_cast<int>(magnitude / one);
  const float value =
      type.encoding == ieee && magnitude == infinity
          ? std::numeric_limits<float>::infinity()
          : std::ldexp(static_cast<float>(magnitude % one + (exponent > 0 ? one : 0)),
                       std::max(exponent, 1) - type.exponent_bias - type.mantissa_bits);
  return stored >= sign ? -value : value;
}

}  // namespace

std::uint64_t ElementType::widen(std::uint64_t stored) const {
  if (dtype == DType::boolean) return stored != 0 ? 1 : 0;
  const int spare = 64 - bits;
  const std::uint64_t own = stored << spare >> spare;
  if (encoding == signed_integer) return static_cast<std::int64_t>(stored << spare) >> spare;
  if (!is_narrow_float()) return own;
  if (bits == 16) return own << 16;
  return std::bit_cast<std::uint32_t>(decode(*this, static_cast<std::uint32_t>(own)));
}

double ElementType::lowest() const {
  if (is_narrow_float()) return -highest();
  return is_signed_integer(dtype) ? -highest() - 1 : 0;
}

double ElementType::highest() const {
  if (!is_narrow_float()) return std::ldexp(1.0, is_signed_integer(dtype) ? bits - 1 : bits) - 1;
  std::uint32_t stored = (1U << (encoding == power_of_two ? bits : bits - 1)) - 1;
  while (!std::isfinite(decode(*this, stored))) --stored;
  return decode(*this, stored);
}

const ElementType& element_type(std::int64_t code) {
  if (code < 1) fail("the element type is undefined");
  if (code > std::ssize(types)) unsupported("element type {} is not supported", code);
  const ElementType& type = types[code - 1];
  if (type.bits == 0) unsupported("element type {} is not supported", type.name);
  return type;
}

const ElementType& element_type(DType dtype) {
  const auto* found = std::ranges::find_if(types, [&](const ElementType& type) {
    return type.dtype == dtype && type.encoding == native;
  });
  if (found == types.end()) unsupported("element type {} is not supported", name_of(dtype));
  return *found;
}

}  // namespace shoal::onnx
