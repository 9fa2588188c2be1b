#pragma once

#include <shoal/dtype.h>

#include <cstdint>
#include <string_view>

namespace shoal::onnx {

/// TensorProto.DataType, for the types that need care of their own.
enum TypeCode : std::uint8_t {
  f32_code = 1,
  u16_code = 4,
  i16_code = 5,
  bool_code = 9,
  u64_code = 13,
  bf16_code = 16
};

struct ElementType {
  std::string_view name;
  std::size_t stored_size = 0;  ///< bytes in a file; 0 if the type is not supported
  DType dtype = DType::f32;     ///< what holds it, which may be wider
};

/// Throws `Unsupported`, with the type's name, if no Shoal type can hold it.
const ElementType& element_type(std::int64_t code);

}  // namespace shoal::onnx
