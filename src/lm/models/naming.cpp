#include "lm/models/naming.h"

#include <shoal/ops.h>

#include <algorithm>

#include "base/error.h"
#include "base/layout.h"
#include "base/shape.h"
#include "platform/memory.h"

namespace shoal::gpt {
namespace {

struct Synonyms {
  std::string_view own;
  std::string_view llama;
  std::string_view gguf;
  std::string_view apertus = llama;
};

/// In a layer, these follow its number. Those of attn.c_attn stand for its three parts.
constexpr auto synonyms = std::to_array<Synonyms>({
    {"wte", "model.embed_tokens", "token_embd"},
    {"wpe", "", "position_embd"},
    {"ln_f", "model.norm", "output_norm"},
    {"lm_head", "lm_head", "output"},
    {"ln_1", "input_layernorm", "attn_norm", "attention_layernorm"},
    {"ln_2", "post_attention_layernorm", "ffn_norm", "feedforward_layernorm"},
    {"attn.c_attn", "self_attn.{}_proj", "attn_{}"},
    {"attn.q_norm", "self_attn.q_norm", "attn_q_norm"},
    {"attn.k_norm", "self_attn.k_norm", "attn_k_norm"},
    {"attn.c_proj", "self_attn.o_proj", "attn_output"},
    {"mlp.c_gate", "mlp.gate_proj", "ffn_gate"},
    {"mlp.c_fc", "mlp.up_proj", "ffn_up"},
    {"mlp.c_proj", "mlp.down_proj", "ffn_down"},
});

struct Piece {
  std::string name;
  Shape shape;
};

bool is_transposed(const std::string& name, const Shape& shape, Naming naming) {
  return naming != Naming::gpt2 && name.starts_with("h.") && shape.size() == 2;
}

/// The tensors that hold the weight `name`.
std::vector<Piece> pieces_of(const Architecture& architecture, const std::string& name, Shape shape,
                             Naming naming) {
  if (naming == Naming::gpt2) return {{name, shape}};
  if (is_transposed(name, shape, naming)) std::swap(shape[0], shape[1]);
  const bool is_gguf = naming == Naming::gguf;
  const std::size_t first = name.starts_with("h.") ? name.find('.', 2) + 1 : 0;
  const std::size_t last = name.rfind('.');
  const Synonyms& known =
      *std::ranges::find(synonyms, name.substr(first, last - first), &Synonyms::own);
  std::string pattern =
      first == 0 ? "" : (is_gguf ? "blk" : "model.layers") + name.substr(1, first - 1);
  pattern += is_gguf ? known.gguf : naming == Naming::llama ? known.llama : known.apertus;
  pattern += name.substr(last);
  if (known.own != "attn.c_attn") return {{pattern, shape}};

  const auto part = [&](const char* letters, std::int64_t rows) {
    shape[0] = rows;
    return Piece{fmt::format(fmt::runtime(pattern), letters), shape};
  };
  if (architecture.learns_positions()) return {part("qkv", shape[0])};
  return {part("q", architecture.query_width()), part("k", architecture.kv_width()),
          part("v", architecture.kv_width())};
}

}  // namespace

Array StoredWeight::values() const {
  Shape shape = pieces.front().shape;
  for (const StoredTensor& piece : std::span(pieces).subspan(1)) shape[0] += piece.shape[0];
  const Memory memory = allocate_exact(Layout::dense(DType::f32, {element_count(shape)}).bytes());
  auto* next = static_cast<std::byte*>(memory.get());
  for (const StoredTensor& piece : pieces) {
    const std::size_t bytes = element_count(piece.shape) * sizeof(float);
    converted(piece, {DType::f32}).read(0, {next, bytes});
    next += bytes;
  }
  Array rows = Array::wrap(memory, shape, DType::f32);
  if (!transposed) return rows;
  const Array turned = transpose(constant(rows));
  return Array::from_bytes(turned.bytes(), turned.shape(), DType::f32);
}

StoredWeights gather_weights(const Architecture& architecture, StoredTensors tensors, Naming naming,
                             const std::string& source) {
  StoredWeights weights;
  for (const auto& [name, shape] : weight_shapes(architecture)) {
    StoredWeight& weight = weights[name];
    weight.transposed = is_transposed(name, shape, naming);
    for (const Piece& piece : pieces_of(architecture, name, shape, naming)) {
      auto found = tensors.extract(piece.name);
      if (!found) fail("{} lacks {}", source, piece.name);
      const StoredTensor& tensor = weight.pieces.emplace_back(std::move(found.mapped()));
      if (!tensor.encoding.holds_weights()) {
        unsupported("{}: {} has the type {}", source, piece.name, name_of(tensor.encoding.dtype));
      }
      if (tensor.shape != piece.shape) {
        fail("{}: {} is {}, but the model's sizes need {}", source, piece.name,
             to_string(tensor.shape), to_string(piece.shape));
      }
    }
  }
  if (!tensors.empty()) {
    fail("{} has {}, which is no part of the model", source, tensors.begin()->first);
  }
  return weights;
}

Weights rename_weights(const Architecture& architecture, const Weights& weights, Naming naming) {
  Weights renamed;
  for (const auto& [name, weight] : weights) {
    const Array rows = is_transposed(name, weight.shape(), naming) ? transpose(weight) : weight;
    std::int64_t first = 0;
    for (const Piece& piece : pieces_of(architecture, name, weight.shape(), naming)) {
      renamed.emplace(piece.name, slice(rows, 0, first, first + piece.shape[0]));
      first += piece.shape[0];
    }
  }
  return renamed;
}

}  // namespace shoal::gpt
