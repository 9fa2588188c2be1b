// A GGUF file's settings are put as transformers' config.json, which then describes the model.

#include "lm/models/gguf_model.h"

#include <shoal/ops.h>

#include <algorithm>

#include "base/shape.h"
#include "formats/parsing.h"
#include "lm/models/config.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

/// The values under the file's architecture.
class Settings {
 public:
  explicit Settings(const Gguf& file) : file_(file), family_(required("general.architecture")) {
    if (family_ == "llama" || family_ == "qwen2" || family_ == "qwen3" || family_ == "gpt2") return;
    unsupported("its architecture is {}, and Shoal runs gpt2, llama, qwen2 and qwen3",
                Json(family_).dump(-1, ' ', true, Json::error_handler_t::replace));
  }

  [[nodiscard]] Json config() const {
    if (get("expert_count", 0) != 0) unsupported("it is a mixture of experts");
    if (get("attention.causal", true) == false)
      unsupported("it is an encoder, which writes no text");
    if (get("attention.scale", 0) != 0) unsupported("it has an attention.scale of its own");
    const auto table = file_.tensors.find("token_embd.weight");
    const Json vocabulary =
        table != file_.tensors.end() ? Json(table->second.rows()) : get("vocab_size", 1);
    if (family_ == "gpt2") {
      return {{"model_type", family_},
              {"n_layer", at("block_count")},
              {"n_head", at("attention.head_count")},
              {"n_embd", at("embedding_length")},
              {"n_inner", at("feed_forward_length")},
              {"n_positions", at("context_length")},
              {"vocab_size", vocabulary},
              {"layer_norm_epsilon", at("attention.layer_norm_epsilon")}};
    }
    const int heads = at("attention.head_count");
    const Json head_size =
        get("attention.key_length", at("embedding_length").get<int>() / std::max(heads, 1));
    for (const char* key : {"attention.value_length", "rope.dimension_count"}) {
      if (get(key, head_size) != head_size) unsupported("its {} is not a head's width", key);
    }
    const Json window = family_ == "llama" ? get("attention.sliding_window", 0) : Json(0);
    const std::string type = window != 0 ? "mistral" : family_;
    Json config = {
        {"model_type", type},
        {"architectures", {char(std::toupper(type[0])) + type.substr(1) + "ForCausalLM"}},
        {"num_hidden_layers", at("block_count")},
        {"num_attention_heads", heads},
        {"num_key_value_heads", get("attention.head_count_kv", heads)},
        {"head_dim", head_size},
        {"hidden_size", at("embedding_length")},
        {"intermediate_size", at("feed_forward_length")},
        {"max_position_embeddings", at("context_length")},
        {"vocab_size", vocabulary},
        {"rms_norm_eps", at("attention.layer_norm_rms_epsilon")},
        {"tie_word_embeddings", !file_.tensors.contains("output.weight")},
        {"attention_bias", file_.tensors.contains("blk.0.attn_output.bias")},
        {"mlp_bias", file_.tensors.contains("blk.0.ffn_up.bias")},
        {"rope_theta", get("rope.freq_base", 10'000.0)},
        {"rope_scaling", rope_scaling()}};
    if (window != 0) config["sliding_window"] = window;
    return config;
  }

 private:
  [[nodiscard]] Json required(const std::string& key) const {
    if (!file_.metadata.contains(key)) fail("it lacks {}", key);
    return file_.metadata[key];
  }

  [[nodiscard]] Json at(const std::string& key) const { return required(family_ + '.' + key); }

  [[nodiscard]] Json get(const std::string& key, const Json& fallback) const {
    return file_.metadata.value(family_ + '.' + key, fallback);
  }

  [[nodiscard]] Json rope_scaling() const {
    const Json factor = get("rope.scaling.factor", get("rope.scale_linear", nullptr));
    const Json type = get("rope.scaling.type", "linear");
    if (factor.is_null() || factor == 0 || type == "none") return nullptr;
    Json scaling = {{"rope_type", type}, {"factor", factor}};
    if (type != "yarn") return scaling;
    scaling["original_max_position_embeddings"] =
        get("rope.scaling.original_context_length", at("context_length"));
    for (const auto& [key, name] : {std::pair("yarn_attn_factor", "attention_factor"),
                                    {"yarn_beta_fast", "beta_fast"},
                                    {"yarn_beta_slow", "beta_slow"},
                                    {"yarn_truncate", "truncate"}}) {
      const Json value = get(std::string("rope.scaling.") + key, nullptr);
      if (!value.is_null()) scaling[name] = value;
    }
    return scaling;
  }

  const Gguf& file_;
  std::string family_;
};

/// A file has Llama 3's scaling of RoPE as a factor for each pair of features.
void take_rope_factors(StoredTensors& tensors, Json& config) {
  const auto found = tensors.extract("rope_freqs.weight");
  if (!found) return;
  if (!config["rope_scaling"].is_null()) unsupported("it scales RoPE in two ways");
  if (found.mapped().shape != Shape{config["head_dim"].get<int>() / 2}) {
    fail("rope_freqs.weight is {}", to_string(found.mapped().shape));
  }
  std::vector<float> factors(found.mapped().length());
  found.mapped().read_floats(0, factors);
  config["rope_scaling"] = {
      {"rope_type", "longrope"},
      {"short_factor", factors},
      {"long_factor", factors},
      {"factor", 1.0},
      {"attention_factor", 1.0},
      {"original_max_position_embeddings", config["max_position_embeddings"]}};
}

/// llama.cpp's converter makes neighbours of the features that RoPE turns together. This puts them
/// back in each head's two halves.
StoredTensor with_halves_apart(StoredTensor tensor, std::int64_t head_size) {
  if (tensor.shape.size() == 1) {
    const Array bias = constant(StoredWeight{{tensor}}.values());
    return StoredTensor::in_memory(
        reshape(swapaxes(reshape(bias, {-1, head_size / 2, 2}), 1, 2), {-1}));
  }
  StoredTensor result = tensor;
  result.read = [source = std::move(tensor), head_size](std::int64_t row,
                                                        std::span<std::byte> bytes) {
    for (const std::size_t step = source.row_bytes(); !bytes.empty(); ++row) {
      const auto [half, pair] = std::div(row % head_size, head_size / 2);
      source.read(row - row % head_size + 2 * pair + half, bytes.first(step));
      bytes = bytes.subspan(step);
    }
  };
  return result;
}

template <class Read>
auto from_header(const std::string& source, const Read& read) {
  return parsing(source, "a language model", read);
}

}  // namespace

void check_gguf_header(const Gguf& file, const std::string& source) {
  parse_config(from_header(source, [&] { return Settings(file).config().dump(); }), source);
  from_header(source, [&] { return gguf_text_format(file.metadata); });
}

StoredModel load_gguf_model(const std::filesystem::path& path) {
  Gguf file = open_gguf(path);
  const Json config = from_header(path, [&] {
    Json settings = Settings(file).config();
    take_rope_factors(file.tensors, settings);
    return settings;
  });
  Architecture architecture = parse_config(from_header(path, [&] { return config.dump(); }), path);
  // Some files of GPT-2 have a second copy of the tied table.
  if (architecture.tied) file.tensors.erase("output.weight");
  StoredWeights weights = gather_weights(architecture, std::move(file.tensors), Naming::gguf, path);
  for (auto& [name, weight] : weights) {
    if (file.metadata["general.architecture"] != "llama" || weight.pieces.size() != 3) continue;
    for (StoredTensor& piece : std::span(weight.pieces).first(2)) {
      piece = with_halves_apart(std::move(piece), architecture.head_size);
    }
  }
  return {std::move(architecture),
          from_header(path, [&] { return gguf_text_format(file.metadata); }), std::move(weights)};
}

}  // namespace shoal::gpt
