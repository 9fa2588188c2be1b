#pragma once

// ONNX's element types, and the engine's types that hold them.

#include <shoal/dtype.h>

#include <cstdint>
#include <string_view>

namespace shoal::onnx {

/// TensorProto.DataType, for the types that need care of their own.
enum TypeCode : std::uint8_t { f32_code = 1, u8_code = 2, i64_code = 7, bf16_code = 16 };

/// How a type's bits stand for numbers.
enum class Encoding : std::uint8_t {
  native,  ///< as in the engine's own type
  signed_integer,
  unsigned_integer,
  // Floats, by what they do with their spare patterns.
  ieee,
  nan_at_top,
  nan_at_minus_zero,
  finite,
  power_of_two,  ///< no sign and no mantissa
};

struct ElementType {
  std::string_view name;
  int bits = 0;              ///< in a file; 0 if the type is not supported
  DType dtype = DType::f32;  ///< what holds it, which may be wider
  Encoding encoding = Encoding::native;
  int mantissa_bits = 0;
  int exponent_bias = 0;

  [[nodiscard]] bool is_narrow_float() const { return encoding >= Encoding::ieee; }
  /// The bits of `dtype` for an element that a file stores as `stored`.
  [[nodiscard]] std::uint64_t widen(std::uint64_t stored) const;
  /// The range of an integer of up to 32 bits, or the finite range of a narrow float.
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;
};

/// Throws `Unsupported`, with the type's name, if no Shoal type can hold it.
const ElementType& element_type(std::int64_t code);
/// The type that `dtype` holds without widening.
const ElementType& element_type(DType dtype);

}  // namespace shoal::onnx
