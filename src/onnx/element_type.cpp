#include "onnx/element_type.h"

#include <array>

#include "core/error.h"

namespace shoal::onnx {

const ElementType& element_type(std::int64_t code) {
  // In the order of their codes, which start at 1.
  static constexpr auto types = std::to_array<ElementType>({
      {"float", 4, DType::f32},
      {"uint8", 1, DType::u8},
      {"int8", 1, DType::i8},
      {"uint16", 2, DType::u32},
      {"int16", 2, DType::i32},
      {"int32", 4, DType::i32},
      {"int64", 8, DType::i64},
      {"string"},
      {"bool", 1, DType::boolean},
      {"float16", 2, DType::f16},
      {"double", 8, DType::f64},
      {"uint32", 4, DType::u32},
      {"uint64", 8, DType::i64},
      {"complex64"},
      {"complex128"},
      {"bfloat16", 2, DType::f32},
      {"float8e4m3fn"},
      {"float8e4m3fnuz"},
      {"float8e5m2"},
      {"float8e5m2fnuz"},
      {"uint4"},
      {"int4"},
      {"float4e2m1"},
      {"float8e8m0"},
      {"uint2"},
      {"int2"},
      {"float6e2m3"},
      {"float6e3m2"},
  });
  if (code < 1) fail("the element type is undefined");
  if (code > std::ssize(types)) unsupported("element type {} is not supported", code);
  const ElementType& type = types[code - 1];
  if (type.stored_size == 0) unsupported("element type {} is not supported", type.name);
  return type;
}

}  // namespace shoal::onnx
