#include "lm/models/network.h"

#include <shoal/nn.h>

namespace shoal::gpt {

Array Network::logits(const Array& tokens) const {
  const Array positions = arange(0, tokens.shape(1), 1, DType::i32);
  return score(transform(embed(tokens), [&](int, const Array& projected) {
    const auto [query, key, value] = split(projected, positions);
    return nn::attention(query, key, value, {.causal = true, .dropout = dropout_});
  }));
}

Array Network::loss(const Arrays& batch) const {
  nn::CrossEntropyOptions options;
  if (batch.size() > 2) options.mask = reshape(batch[2], {-1});
  return nn::cross_entropy(logits(batch[0]), reshape(batch[1], {-1}), options);
}

Array Network::embed(const Array& tokens) const {
  Array x = nn::embedding(tokens, weights_.at("wte.weight"));
  if (!architecture_.is_modern()) x = x + slice(weights_.at("wpe.weight"), 0, 0, tokens.shape(1));
  return reshape(drop(x), {-1, architecture_.width});
}

Array Network::transform(Array x, const Attend& attend) const {
  for (int layer = 0; layer < architecture_.layers; ++layer) {
    const std::string block = "h." + std::to_string(layer);
    const Array projected = project(block + ".attn.c_attn", normalize(block + ".ln_1", x));
    x = x + drop(project(block + ".attn.c_proj", from_heads(attend(layer, projected))));
    const Array wide = project(block + ".mlp.c_fc", normalize(block + ".ln_2", x));
    // The activation is a quarter of a layer's memory, and cheap to compute again.
    x = x + drop(checkpoint([&] { return project(block + ".mlp.c_proj", activate(wide)); }));
  }
  return x;
}

Heads Network::split(const Array& projected, const Array& positions) const {
  const std::int64_t width = architecture_.width;
  const auto part = [&](int index) {
    return to_heads(slice(projected, 1, index * width, (index + 1) * width), positions.size());
  };
  const auto placed = [&](const Array& x) {
    if (!architecture_.is_modern()) return x;
    return nn::rope(nn::rms_norm(x, 1.0, architecture_.epsilon), positions);
  };
  return {placed(part(0)), placed(part(1)), part(2)};
}

Array Network::score(const Array& x) const {
  return nn::linear(normalize("ln_f", x), transpose(weights_.at("wte.weight")));
}

Array Network::to_heads(const Array& x, std::int64_t length) const {
  const std::int64_t heads = architecture_.heads;
  return swapaxes(reshape(x, {-1, length, heads, architecture_.width / heads}), 1, 2);
}

Array Network::from_heads(const Array& x) const {
  return reshape(swapaxes(x, 1, 2), {-1, architecture_.width});
}

Array Network::normalize(const std::string& name, const Array& x) const {
  const Array& weight = weights_.at(name + ".weight");
  if (architecture_.is_modern()) return nn::rms_norm(x, weight, architecture_.epsilon);
  const Array bias = architecture_.biases ? weights_.at(name + ".bias") : Array(0.0);
  return nn::layer_norm(x, weight, bias, architecture_.epsilon);
}

Array Network::project(const std::string& name, const Array& x) const {
  std::optional<Array> bias;
  if (architecture_.biases) bias = weights_.at(name + ".bias");
  Array y = nn::linear(x, weights_.at(name + ".weight"), bias);
  const auto down = weights_.find(name + ".lora_a");
  if (down == weights_.end()) return y;
  return y + nn::linear(nn::linear(x, down->second), weights_.at(name + ".lora_b"));
}

Array Network::activate(const Array& x) const {
  if (architecture_.is_modern()) return square(relu(x));
  return architecture_.gelu_tanh ? nn::gelu_tanh(x) : gelu(x);
}

Array Network::drop(const Array& x) const { return dropout_ > 0 ? nn::dropout(x, dropout_) : x; }

}  // namespace shoal::gpt
