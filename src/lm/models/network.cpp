#include "lm/models/network.h"

#include <shoal/nn.h>

#include <cmath>
#include <numeric>

#include "lm/models/weights.h"
#include "ops/layers/layers.h"

namespace shoal::gpt {
namespace {

std::string layer_name(int layer) { return "h." + std::to_string(layer); }

/// Each feature of a head's first half turns with one of the second.
Array rotated(const Array& x, const Array& angles) {
  const Array parts = reshape(angles, {angles.shape(0), 2, -1});
  const Array pairs = reshape(x, {x.shape(0), x.shape(1), x.shape(2), 2, -1});
  const Array signs = constant(Array(std::vector<float>{-1, 1}, {2, 1}));
  return reshape(
      pairs * slice(parts, 1, 0, 1) + slice(pairs, -2, {}, {}, -1) * signs * slice(parts, 1, 1, 2),
      x.shape());
}

}  // namespace

Array rope_angles(const Rope& rope, std::span<const std::int32_t> positions) {
  const std::size_t pairs = std::max<std::size_t>(rope.rates.size(), 1);
  std::vector<float> table(positions.size() * 2 * pairs);
  for (std::size_t row = 0; row < positions.size(); ++row) {
    for (std::size_t pair = 0; pair < rope.rates.size(); ++pair) {
      // Rounded to f32, as in the libraries that models are trained with.
      const double angle = static_cast<float>(positions[row]) * rope.rates[pair];
      table[2 * row * pairs + pair] = static_cast<float>(rope.amplitude * std::cos(angle));
      table[(2 * row + 1) * pairs + pair] = static_cast<float>(rope.amplitude * std::sin(angle));
    }
  }
  return {table, {std::ssize(positions), static_cast<std::int64_t>(2 * pairs)}};
}

std::vector<std::int32_t> positions_from(std::int64_t first, std::int64_t count) {
  std::vector<std::int32_t> positions(count);
  std::iota(positions.begin(), positions.end(), static_cast<std::int32_t>(first));
  return positions;
}

Array Network::loss(const Arrays& batch) const {
  nn::CrossEntropyOptions options;
  if (batch.size() > 2) options.mask = reshape(batch[2], {-1});
  return nn::cross_entropy(logits(embed(batch[0]), batch[0].shape(1)), reshape(batch[1], {-1}),
                           options);
}

Array Network::logits(Array embedded, std::int64_t length) const {
  const Array angles = constant(rope_angles(architecture_.rope, positions_from(0, length)));
  return score(transform(std::move(embedded), [&](int layer, const Array& projected) {
    return attend(split(layer, projected, angles));
  }));
}

Array Network::embed(const Array& tokens) const {
  Array x = nn::embedding(tokens, weights_.at("wte.weight"));
  if (architecture_.learns_positions()) {
    x = x + slice(weights_.at("wpe.weight"), 0, 0, tokens.shape(1));
  }
  return reshape(drop(x), {-1, architecture_.width});
}

Array Network::transform(Array x, const Attend& attend, const MultiplyNormed& fused) const {
  for (int layer = 0; layer < architecture_.layers; ++layer) {
    const std::string block = layer_name(layer);
    const Array attended = attend(layer, heads_of(block, x, fused));
    if (attended.shape(0) < x.shape(0)) x = slice(x, 0, -attended.shape(0), {});
    x = x + drop(project(block + ".attn.c_proj", attended));
    x = x + drop(feed_forward(block, x, fused));
  }
  return x;
}

Heads Network::split(int layer, const Array& projected, const Array& angles) const {
  const std::int64_t keys = architecture_.query_width();
  const std::int64_t values = keys + architecture_.kv_width();
  const auto part = [&](std::int64_t first, std::int64_t heads) {
    const std::int64_t size = architecture_.head_size;
    const Array columns = slice(projected, 1, first, first + heads * size);
    return swapaxes(reshape(columns, {-1, angles.shape(0), heads, size}), 1, 2);
  };
  const auto placed = [&](Array x, const char* norm) {
    if (architecture_.head_norm != HeadNorm::none) {
      x = nn::rms_norm(x, head_norm_weight(layer, norm), architecture_.epsilon);
    }
    return architecture_.learns_positions() ? x : rotated(x, angles);
  };
  return {placed(part(0, architecture_.heads), "q_norm"),
          placed(part(keys, architecture_.kv_heads), "k_norm"),
          part(values, architecture_.kv_heads)};
}

Array Network::attend(const Heads& heads) const {
  const std::int64_t keys = heads.key.shape(2);
  std::optional<Array> mask;
  if (architecture_.window > 0 && keys > architecture_.window) {
    // Finite, since shaders may assume that there is no infinity.
    constexpr float hidden = -1e30F;
    const Array places = expand_dims(arange(keys - heads.query.shape(2), keys, 1, DType::i32), {1});
    mask = astype(
        where(less(places - arange(0, keys, 1, DType::i32), architecture_.window), 0.0F, hidden),
        DType::f32);
  }
  const double scale = 1 / std::sqrt(static_cast<double>(architecture_.head_size));
  const Array mixed = attention(heads.query, heads.key, heads.value, {scale, true, dropout_}, mask);
  return reshape(swapaxes(mixed, 1, 2), {-1, architecture_.query_width()});
}

Array Network::score(const Array& x) const {
  const std::string head = head_name(architecture_);
  return multiply_ ? multiply_(head, normalize("ln_f", x))
                   : nn::linear(normalize("ln_f", x), transpose(weights_.at(head + ".weight")));
}

Array Network::head_norm_weight(int layer, const char* name) const {
  if (architecture_.head_norm != HeadNorm::weighted) return 1.0F;
  return weights_.at(layer_name(layer) + ".attn." + name + ".weight");
}

Array Network::normalize(const std::string& name, const Array& x) const {
  const Array& weight = weights_.at(name + ".weight");
  if (!architecture_.centred_norms) return nn::rms_norm(x, weight, architecture_.epsilon);
  const Array bias = architecture_.biases.norms ? weights_.at(name + ".bias") : Array(0.0);
  return nn::layer_norm(x, weight, bias, architecture_.epsilon);
}

Array Network::project(const std::string& name, const Array& x) const {
  Array y =
      with_bias(name, multiply_ ? multiply_(name, x) : matmul(x, weights_.at(name + ".weight")));
  const auto down = weights_.find(name + ".lora_a");
  if (down == weights_.end()) return y;
  return y + nn::linear(nn::linear(x, down->second), weights_.at(name + ".lora_b"));
}

Array Network::with_bias(const std::string& name, const Array& y) const {
  const auto bias = weights_.find(name + ".bias");
  return bias != weights_.end() ? y + bias->second : y;
}

Array Network::heads_of(const std::string& block, const Array& x,
                        const MultiplyNormed& fused) const {
  const std::string name = block + ".attn.c_attn";
  if (fused && !architecture_.centred_norms) {
    const RmsNorm norm{weights_.at(block + ".ln_1.weight"), architecture_.epsilon};
    if (const auto product = fused(x, norm, name, {})) return with_bias(name, *product);
  }
  return project(name, normalize(block + ".ln_1", x));
}

Array Network::feed_forward(const std::string& block, const Array& x,
                            const MultiplyNormed& fused) const {
  const std::string name = block + ".mlp";
  if (fused && !architecture_.centred_norms && architecture_.activation == Activation::swiglu &&
      !weights_.contains(name + ".c_fc.bias")) {
    const RmsNorm norm{weights_.at(block + ".ln_2.weight"), architecture_.epsilon};
    if (const auto gated = fused(x, norm, name + ".c_fc", name + ".c_gate")) {
      return project(name + ".c_proj", *gated);
    }
  }
  return mlp(name, normalize(block + ".ln_2", x));
}

Array Network::mlp(const std::string& name, const Array& x) const {
  const Activation kind = architecture_.activation;
  const Array wide = project(name + ".c_fc", x);
  const Array gate = kind == Activation::swiglu ? project(name + ".c_gate", x) : wide;
  const auto activated = [&] {
    if (kind == Activation::swiglu) return gate * sigmoid(gate) * wide;
    if (kind == Activation::relu_squared) return square(relu(wide));
    return kind == Activation::gelu_tanh ? nn::gelu_tanh(wide) : gelu(wide);
  };
  // The activation is a quarter of a layer's memory, and cheap to compute again.
  return checkpoint([&] { return project(name + ".c_proj", activated()); });
}

Array Network::drop(const Array& x) const { return dropout_ > 0 ? nn::dropout(x, dropout_) : x; }

}  // namespace shoal::gpt
