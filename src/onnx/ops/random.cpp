// Random operators. With a `seed`, one gives the same values on every run; without, it draws from
// the calling thread's stream.

#include <bit>

#include "base/error.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"
#include "ops/random.h"

namespace shoal::onnx {
namespace {

std::optional<std::uint64_t> seed_of(Node& node) {
  if (!node.has("seed")) return std::nullopt;
  return std::bit_cast<std::uint64_t>(node.real("seed"));
}

/// `draw` times `scale` plus `shift`, shaped by the node's attribute or like its input.
Kernel random_kernel(Node& node, Array (*draw)(const Shape&, std::optional<std::uint64_t>),
                     double scale, double shift) {
  const ElementType* type = find_type(node, "dtype");
  if (type == nullptr && !node.has_input(0)) type = &element_type(f32_code);
  const Shape shape = node.has_input(0) ? Shape() : node.integers("shape").value_or(Shape());
  return [=, seed = seed_of(node)](const Inputs& in) -> Outputs {
    const Array values = draw(in.find(0) != nullptr ? in[0].shape() : shape, seed);
    return {convert_to(values * scale + shift, type != nullptr ? *type : in.value(0).type())};
  };
}

Kernel build_normal(Node& node) {
  return random_kernel(node, random::normal, node.real("scale", 1), node.real("mean", 0));
}

Kernel build_uniform(Node& node) {
  const double low = node.real("low", 0);
  return random_kernel(node, random::uniform, node.real("high", 1) - low, low);
}

Kernel build_bernoulli(Node& node) {
  return [type = find_type(node, "dtype"), seed = seed_of(node)](const Inputs& in) -> Outputs {
    const Array drawn = less(random::uniform(in[0].shape(), seed), in[0]);
    return {convert_to(drawn, type != nullptr ? *type : in.value(0).type())};
  };
}

Kernel build_multinomial(Node& node) {
  return [type = find_type(node, "dtype"),
          count = bounded("sample_size", node.integer("sample_size", 1), 0),
          seed = seed_of(node)](const Inputs& in) -> Outputs {
    return {astype(random::multinomial(in[0], count, seed),
                   type != nullptr ? type->dtype : DType::i32)};
  };
}

Kernel build_dropout(Node& node) {
  node.allow("ratio");  // the forms that have this attribute never train
  std::optional<std::uint64_t> seed;
  if (node.has("seed")) seed = node.integer("seed");
  return [seed, numeric_mask = node.opset() < 10](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (in.find(2) == nullptr || !in[2].item<bool>()) {
      return {x, ones(x.shape(), numeric_mask ? x.dtype() : DType::boolean)};
    }
    const double ratio = in.find(1) != nullptr ? in[1].item<double>() : 0.5;
    if (!(ratio >= 0 && ratio < 1)) fail("'ratio' cannot be {}", ratio);
    const Array kept = greater_equal(random::uniform(x.shape(), seed), ratio);
    return {where(kept, x * (1 / (1 - ratio)), 0), kept};
  };
}

constexpr Operator random_rows[] = {
    {"Bernoulli", build_bernoulli},       {"Dropout", build_dropout, 1, 3, 2},
    {"Multinomial", build_multinomial},   {"RandomNormal", build_normal, 0},
    {"RandomNormalLike", build_normal},   {"RandomUniform", build_uniform, 0},
    {"RandomUniformLike", build_uniform},
};

}  // namespace

std::span<const Operator> random_operators() { return random_rows; }

}  // namespace shoal::onnx
