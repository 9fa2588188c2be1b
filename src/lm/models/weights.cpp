#include "lm/models/weights.h"

#include <shoal/ops.h>
#include <shoal/random.h>

#include <cmath>

#include "base/error.h"
#include "base/shape.h"

namespace shoal::gpt {
namespace {

/// The layers' matrices, [in, out], without the ".weight" of their names.
Shapes matrices(const Architecture& architecture) {
  const std::int64_t width = architecture.width;
  Shapes shapes;
  for (int layer = 0; layer < architecture.layers; ++layer) {
    shapes[fmt::format("h.{}.attn.c_attn", layer)] = {width, 3 * width};
    shapes[fmt::format("h.{}.attn.c_proj", layer)] = {width, width};
    shapes[fmt::format("h.{}.mlp.c_fc", layer)] = {width, 4 * width};
    shapes[fmt::format("h.{}.mlp.c_proj", layer)] = {4 * width, width};
  }
  return shapes;
}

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

void check(const Architecture& architecture) {
  if (architecture.form != "gpt2" && !architecture.is_modern()) {
    fail("the form \"{}\" is not gpt2 or modern", architecture.form);
  }
  const auto require_within = [](const char* name, int value, int most) {
    if (value < 1 || value > most) fail("the {} must be from 1 to {}, not {}", name, most, value);
  };
  require_within("number of layers", architecture.layers, 1024);
  require_within("number of heads", architecture.heads, 1024);
  require_within("width", architecture.width, 1 << 16);
  require_within("context", architecture.context, longest_context);
  require_within("size of the vocabulary", architecture.vocabulary, largest_vocabulary);
  if (architecture.width % architecture.heads != 0) {
    fail("the width, {}, is not a multiple of the {} heads", architecture.width,
         architecture.heads);
  }
  if (architecture.is_modern() && architecture.width / architecture.heads % 2 != 0) {
    fail("the modern form needs an even width for each head, not {}",
         architecture.width / architecture.heads);
  }
  if (architecture.is_modern() && architecture.biases) fail("the modern form has no biases");
}

Shapes weight_shapes(const Architecture& architecture) {
  const std::int64_t width = architecture.width;
  Shapes parts = matrices(architecture);
  parts["ln_f"] = {width};
  for (int layer = 0; layer < architecture.layers; ++layer) {
    for (const int norm : {1, 2}) parts[fmt::format("h.{}.ln_{}", layer, norm)] = {width};
  }
  Shapes shapes = {{"wte.weight", {architecture.vocabulary, width}}};
  if (!architecture.is_modern()) shapes["wpe.weight"] = {architecture.context, width};
  for (const auto& [name, shape] : parts) {
    shapes[name + ".weight"] = shape;
    if (architecture.biases) shapes[name + ".bias"] = {shape.back()};
  }
  return shapes;
}

Shapes adapter_shapes(const Architecture& architecture, int rank) {
  Shapes shapes;
  for (const auto& [name, shape] : matrices(architecture)) {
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
