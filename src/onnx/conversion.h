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

}  // namespace shoal::onnx
