#include "values.h"

#include "base/shape.h"
#include "platform/memory.h"

namespace shoal::web {

void refuse(const val& value, std::string_view wanted) {
  const bool is_plain = value.isNumber() || value.isString() || is_absent(value);
  const std::string found = is_plain ? val::global("String")(value).as<std::string>()
                                     : "a value of type " + value.typeOf().as<std::string>();
  fail("expected {}, not {}", wanted, value.isString() ? '"' + found + '"' : found);
}

void read(const val& value, bool& result) {
  if (!value.isTrue() && !value.isFalse()) refuse(value, "true or false");
  result = value.isTrue();
}

void read(const val& value, double& result) {
  if (!value.isNumber()) refuse(value, "a number");
  result = value.as<double>();
}

void read(const val& value, std::string& result) {
  if (!value.isString()) refuse(value, "a string");
  result = value.as<std::string>();
}

void read(const val& value, DType& result) {
  result = choose<DType>(value, {"bool", "i8", "u8", "i16", "u16", "i32", "u32", "u64", "i64",
                                 "f16", "bf16", "f32", "f64", "complex64", "complex128"});
}

std::vector<std::byte> bytes_from(const val& bytes) {
  std::vector<std::byte> copy(bytes["length"].as<std::size_t>());
  view_of(copy).call<void>("set", bytes);
  return copy;
}

val to_bytes(std::span<const std::byte> bytes) { return view_of(bytes).call<val>("slice"); }

Array array_from(const val& packed) {
  const auto dtype = get<DType>(packed, "dtype");
  const auto shape = get<Shape>(packed, "shape");
  const val bytes = packed["bytes"];
  const auto size = bytes["length"].as<std::size_t>();
  if (element_count(shape) * size_of(dtype) != size) {
    fail("{} values do not fill the shape {}", size / size_of(dtype), to_string(shape));
  }
  const Memory copy = allocate_pooled(size);
  view_of({static_cast<std::byte*>(copy.get()), size}).call<void>("set", bytes);
  return Array::wrap(copy, shape, dtype);
}

val to_packed(const Array& array) {
  return object_of("dtype", std::string(name_of(array.dtype())), "shape", to_list(array.shape()),
                   "bytes", to_bytes(array.bytes()));
}

val to_list(const Shape& shape) {
  return to_list(shape, [](std::int64_t length) { return static_cast<double>(length); });
}

}  // namespace shoal::web
