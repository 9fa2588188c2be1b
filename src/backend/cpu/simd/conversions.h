#pragma once

// Elementwise functions between f32 and integers, alone or with the arithmetic of quantisation.

#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {

/// Each has three arguments. Its integers are u8 or i8, or for the last two, i32.
enum class Conversion : std::uint8_t {
  quantize,           ///< integer(round(a) + c), where c is a whole number that the integers hold
  multiply_quantize,  ///< the same of a * b
  divide_quantize,    ///< the same of a / b
  dequantize,         ///< (f32(a) - b) * c
  widen_multiply_add  ///< f32(a) * b + c
};

/// Each is null if there is no vector form for the types.
Function vector_function(Conversion conversion, DType integers);
Function vector_cast(DType from, DType to);

}  // namespace shoal::cpu
