// Operators that make arrays from attributes, shapes and a few numbers.

#include <algorithm>
#include <cmath>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "onnx/proto/element_type.h"

namespace shoal::onnx {
namespace {

Value constant_value(Node& node) {
  if (node.has("value_int")) return constant_scalar(node.integer("value_int"));
  if (node.has("value_float")) return constant_scalar(static_cast<float>(node.real("value_float")));
  if (node.has("value_floats")) return constant_vector(node.reals("value_floats"));
  if (const auto values = node.integers("value_ints")) return constant_vector(*values);
  if (node.has("sparse_value")) return node.tensor("sparse_value");
  if (!node.has("value")) node.refuse_unread_attributes();
  return node.tensor("value");
}

Kernel build_constant(Node& node) {
  return [value = constant_value(node)](const Inputs&) -> Outputs { return {value}; };
}

Kernel build_constant_of_shape(Node& node) {
  const Value given = node.has("value") ? node.tensor("value") : constant_scalar(0.0F);
  return [value = reshape(given.array(), {}), &type = given.type()](const Inputs& in) -> Outputs {
    return {{broadcast_to(value, in[0].to_vector<std::int64_t>()), type}};
  };
}

Kernel build_shape(Node& node) {
  const std::int64_t start = node.integer("start", 0);
  const std::int64_t end = node.integer("end", max_rank);
  return [=](const Inputs& in) -> Outputs {
    const Shape& shape = in[0].shape();
    const auto at = [&, rank = std::ssize(shape)](std::int64_t axis) {
      return shape.begin() + std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    return {constant_vector(Shape(at(start), std::max(at(start), at(end))))};
  };
}

Kernel build_size(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {constant_scalar(in[0].size())}; };
}

Kernel build_range(Node& node) {
  require_f32_stash(node);
  return [](const Inputs& in) -> Outputs {
    const DType dtype = in[0].dtype();
    const auto step = in[2].item<double>();
    if (step == 0) fail("the step is zero");
    const double count = std::ceil((in[1].item<double>() - in[0].item<double>()) / step);
    if (!(count <= max_elements)) fail("the range has {} elements", count);
    if (!is_float(dtype)) {
      const auto integer = [&](std::size_t i) { return in[i].item<std::int64_t>(); };
      return {arange(integer(0), integer(1), integer(2), dtype)};
    }
    const Array steps = arange(0, static_cast<std::int64_t>(std::max(count, 0.0)));
    return {astype(steps * at_least_f32(in[2]) + in[0], dtype)};
  };
}

Kernel build_eye_like(Node& node) {
  const std::int64_t offset = bounded("k", node.integer("k", 0));
  return [offset, chosen = find_type(node, "dtype")](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (x.ndim() != 2) fail("needs a matrix, not {}", to_string(x.shape()));
    const ElementType& type = chosen != nullptr ? *chosen : in.value(0).type();
    return {{astype(equal(positions(x, 0) + offset, positions(x, 1)), type.dtype), type}};
  };
}

constexpr Operator source_rows[] = {
    {"Constant", build_constant, 0}, {"ConstantOfShape", build_constant_of_shape},
    {"EyeLike", build_eye_like},     {"Range", build_range, 3},
    {"Shape", build_shape},          {"Size", build_size},
};

}  // namespace

std::span<const Operator> source_operators() { return source_rows; }

}  // namespace shoal::onnx
