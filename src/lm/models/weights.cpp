#include "lm/models/weights.h"

#include <shoal/ops.h>
#include <shoal/random.h>

#include <cmath>

#include "base/error.h"
#include "base/shape.h"

namespace shoal::gpt {
namespace {

/// GPT-2's rules: a deviation of 0.02, and less where many branches add to the residual stream.
Array initial_weight(const std::string& name, const Shape& shape, int layers) {
  if (name.ends_with(".bias") || name.ends_with(".lora_b")) return zeros(shape);
  if (shape.size() == 1) return ones(shape);
  double deviation = 0.02;
  if (name.ends_with("c_proj.weight")) deviation /= std::sqrt(2.0 * layers);
  if (name.ends_with(".lora_a")) deviation = 1 / std::sqrt(3.0 * shape[0]);
  return random::normal(shape) * deviation;
}

}  // namespace

Shapes layer_matrices(const Architecture& architecture) {
  const std::int64_t width = architecture.width;
  const std::int64_t wide = architecture.mlp_width;
  Shapes shapes;
  for (int layer = 0; layer < architecture.layers; ++layer) {
    const std::string block = fmt::format("h.{}.", layer);
    shapes[block + "attn.c_attn"] = {width,
                                     architecture.query_width() + 2 * architecture.kv_width()};
    shapes[block + "attn.c_proj"] = {architecture.query_width(), width};
    shapes[block + "mlp.c_fc"] = {width, wide};
    if (architecture.activation == Activation::swiglu) shapes[block + "mlp.c_gate"] = {width, wide};
    shapes[block + "mlp.c_proj"] = {wide, width};
  }
  return shapes;
}

Shapes weight_shapes(const Architecture& architecture) {
  const std::int64_t width = architecture.width;
  const Architecture::Biases& biases = architecture.biases;
  Shapes shapes;
  const auto add = [&](const std::string& name, const Shape& shape, bool has_bias = false) {
    shapes[name + ".weight"] = shape;
    if (has_bias) shapes[name + ".bias"] = {shape.back()};
  };
  add("wte", {architecture.vocabulary, width});
  add(head_name(architecture), {architecture.vocabulary, width});
  if (architecture.learns_positions()) add("wpe", {architecture.context, width});
  add("ln_f", {width}, biases.norms);
  for (const auto& [name, shape] : layer_matrices(architecture)) {
    add(name, shape,
        name.ends_with("attn.c_attn")   ? biases.qkv
        : name.ends_with("attn.c_proj") ? biases.attention_output
                                        : biases.mlp);
  }
  for (int layer = 0; layer < architecture.layers; ++layer) {
    for (const int norm : {1, 2})
      add(fmt::format("h.{}.ln_{}", layer, norm), {width}, biases.norms);
    if (architecture.head_norm != HeadNorm::weighted) continue;
    for (const char of : {'q', 'k'}) {
      add(fmt::format("h.{}.attn.{}_norm", layer, of), {architecture.head_size});
    }
  }
  return shapes;
}

Shapes adapter_shapes(const Architecture& architecture, int rank) {
  Shapes shapes;
  for (const auto& [name, shape] : layer_matrices(architecture)) {
    shapes[name + ".lora_a"] = {shape[0], rank};
    shapes[name + ".lora_b"] = {rank, shape[1]};
  }
  return shapes;
}

std::int64_t count_parameters(const Shapes& shapes) {
  std::int64_t count = 0;
  for (const auto& [name, shape] : shapes) count += element_count(shape);
  return count;
}

void require_shapes(const Weights& weights, const Shapes& shapes, const std::string& source) {
  for (const auto& [name, shape] : shapes) {
    const auto found = weights.find(name);
    if (found == weights.end()) fail("{} lacks {}", source, name);
    const Array& weight = found->second;
    if (weight.shape() != shape || weight.dtype() != DType::f32) {
      fail("{}: {} is {} {}, but the model's sizes need f32 {}", source, name,
           name_of(weight.dtype()), to_string(weight.shape()), to_string(shape));
    }
  }
  for (const auto& [name, weight] : weights) {
    if (!shapes.contains(name)) fail("{} has {}, which is no part of the model", source, name);
  }
}

Weights initial_weights(const Shapes& shapes, int layers) {
  Weights weights;
  for (const auto& [name, shape] : shapes) {
    const Array weight = initial_weight(name, shape, layers);
    // Plain values, as a checkpoint gives, so that a new run and a resumed one plan alike.
    weights.emplace(name, Array::from_bytes(weight.bytes(), shape, DType::f32));
  }
  return weights;
}

Weights merge_adapters(Weights weights, const Weights& adapters) {
  for (const auto& [name, down] : adapters) {
    if (!name.ends_with(".lora_a")) continue;
    const std::string matrix = name.substr(0, name.rfind('.'));
    Array& weight = weights.at(matrix + ".weight");
    weight = weight + matmul(down, adapters.at(matrix + ".lora_b"));
    eval({weight});
  }
  return weights;
}

Weights as_constants(Weights weights) {
  for (auto& [name, weight] : weights) weight = constant(weight);
  return weights;
}

}  // namespace shoal::gpt
