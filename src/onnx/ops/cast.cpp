// Changes of element type.

#include <cstring>

#include "base/dtype.h"
#include "base/error.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

Rounding rounding_of(Node& node) {
  return {node.flag("saturate", true),
          node.choice<Rounding::Direction>("round_mode", {"up", "down", "nearest"})};
}

Value cast(const Value& value, const ElementType& type, Rounding rounding) {
  const Array& x = value.array();
  // A float may hold the unrounded result of arithmetic, and a float8 an infinity to saturate.
  if (&value.type() == &type && !is_float(type.dtype)) return value;
  return convert_to(x, type, rounding);
}

Kernel build_cast(Node& node) {
  return [&type = element_type(node.integer("to")), rounding = rounding_of(node)](
             const Inputs& in) -> Outputs { return {cast(in.value(0), type, rounding)}; };
}

Kernel build_cast_like(Node& node) {
  return [rounding = rounding_of(node)](const Inputs& in) -> Outputs {
    return {cast(in.value(0), in.value(1).type(), rounding)};
  };
}

/// The engine has no view of a float's bits, so this waits for `x` and works on the host.
Array reinterpret(const Array& x, const ElementType& type) {
  const std::span<const std::byte> given = x.bytes();
  const std::size_t from = size_of(x.dtype());
  const std::size_t to = size_of(type.dtype);
  std::vector<std::byte> result(x.size() * to);
  for (std::int64_t at = 0; at < x.size(); ++at) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &given[at * from], from);
    bits = type.widen(bits);
    std::memcpy(&result[at * to], &bits, to);
  }
  return constant(Array::from_bytes(result, x.shape(), type.dtype));
}

Kernel build_bit_cast(Node& node) {
  return [&type = element_type(node.integer("to"))](const Inputs& in) -> Outputs {
    const ElementType& given = in.value(0).type();
    if (given.bits != type.bits) fail("{} and {} differ in width", given.name, type.name);
    if (given.is_narrow_float()) unsupported("the bits of {} are not kept", given.name);
    if (!is_float(given.dtype) && !is_float(type.dtype)) return {convert_to(in[0], type)};
    return {{reinterpret(constant(astype(in[0], given.dtype)), type), type}};
  };
}

constexpr Operator cast_rows[] = {
    {"BitCast", build_bit_cast},
    {"Cast", build_cast},
    {"CastLike", build_cast_like, 2},
};

}  // namespace

std::span<const Operator> cast_operators() { return cast_rows; }

}  // namespace shoal::onnx
