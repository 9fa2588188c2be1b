#pragma once

// Conversions to ONNX's element types. One that the engine lacks is held in a wider type, with only
// the values that it has itself.

#include "onnx/value.h"

namespace shoal::onnx {

/// For floats of 8 bits.
struct Rounding {
  enum Direction : std::uint8_t { up, down, nearest };
  bool saturate = true;
  Direction to_power_of_two = up;
};

/// Rounds and wraps as ONNX's Cast does.
Value convert_to(const Array& x, const ElementType& type, Rounding rounding = {});

// The results of arithmetic on float16 are held in f32, so that a value on the way to an output
// cannot overflow. Only a Cast and the model's outputs round them.

/// `x` as a result of the float `type`, without rounding it to fewer bits than f32's.
Value unrounded(const Array& x, const ElementType& type);
/// Whether an operator only moves or converts its inputs' elements, and so takes f16 as it is.
bool takes_f16(std::string_view op_type);

}  // namespace shoal::onnx
