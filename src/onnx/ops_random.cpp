// Random operators. With a `seed`, one gives the same values on every run; without, it draws from
// the calling thread's stream.

#include <bit>

#include "onnx/element_type.h"
#include "onnx/operators.h"
#include "ops/random.h"

namespace shoal::onnx {
namespace {

/// `draw` times `scale` plus `shift`, shaped by the node's attribute or like its input.
Kernel random_kernel(Node& node, Array (*draw)(const Shape&, std::optional<std::uint64_t>),
                     double scale, double shift) {
  std::optional<DType> dtype;
  if (node.has("dtype") || !node.has_input(0)) {
    dtype = element_type(node.integer("dtype", f32_code)).dtype;
  }
  std::optional<std::uint64_t> seed;
  if (node.has("seed")) seed = std::bit_cast<std::uint64_t>(node.real("seed"));
  const Shape shape = node.has_input(0) ? Shape() : node.integers("shape").value_or(Shape());
  return [=](const Inputs& in) -> Outputs {
    const Array* like = in.find(0);
    const Array values = draw(like ? like->shape() : shape, seed);
    return {astype(values * scale + shift, dtype ? *dtype : like->dtype())};
  };
}

Kernel build_normal(Node& node) {
  return random_kernel(node, random::normal, node.real("scale", 1), node.real("mean", 0));
}

Kernel build_uniform(Node& node) {
  const double low = node.real("low", 0);
  return random_kernel(node, random::uniform, node.real("high", 1) - low, low);
}

constexpr Operator operators[] = {
    {"RandomNormal", build_normal, 0},
    {"RandomNormalLike", build_normal},
    {"RandomUniform", build_uniform, 0},
    {"RandomUniformLike", build_uniform},
};

}  // namespace

std::span<const Operator> random_operators() { return operators; }

}  // namespace shoal::onnx
