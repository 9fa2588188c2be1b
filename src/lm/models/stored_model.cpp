#include "lm/models/stored_model.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/models/checkpoint.h"
#include "lm/models/weights.h"
#include "text/encoding.h"
#include "text/json.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// What is missing has the default of transformers' GPT2Config.
Architecture parse_config(const Json& config) {
  const std::string type = config.value("model_type", "");
  if (type != "gpt2") unsupported("its model_type is \"{}\", and Shoal runs only gpt2", type);
  const std::string activation = config.value("activation_function", "gelu_new");
  if (activation != "gelu" && activation != "gelu_new" && activation != "gelu_pytorch_tanh") {
    unsupported("it uses the activation {}", activation);
  }
  Architecture architecture{.layers = config.value("n_layer", 12),
                            .heads = config.value("n_head", 12),
                            .width = config.value("n_embd", 768),
                            .context = config.value("n_positions", 1024),
                            .vocabulary = config.value("vocab_size", 50257),
                            .biases = true,
                            .gelu_tanh = activation != "gelu",
                            .epsilon = config.value("layer_norm_epsilon", 1e-5)};
  check(architecture);
  const Json usual = {{"scale_attn_weights", true},
                      {"scale_attn_by_inverse_layer_idx", false},
                      {"add_cross_attention", false},
                      {"tie_word_embeddings", true},
                      {"n_inner", 4 * architecture.width}};
  for (const auto& [key, value] : usual.items()) {
    if (config.contains(key) && !config[key].is_null() && config[key] != value) {
      unsupported("its {} is not GPT-2's", key);
    }
  }
  return architecture;
}

Architecture read_config(const std::string& text, const std::string& name) {
  try {
    return parse_config(Json::parse(text));
  } catch (const Unsupported& error) {
    unsupported("{}: {}", name, error.what());
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", name, error.what());
  }
}

StoredModel load_pretrained(const fs::path& folder, Reading reading) {
  const fs::path config = folder / "config.json";
  const Architecture architecture = read_config(read_json_text(config), config);
  Tokenizer tokenizer(load_vocabulary(folder / "tokenizer.json"));
  const fs::path file = folder / "model.safetensors";
  Weights weights;
  for (const auto& [stored_name, weight] : load_safetensors(file, reading)) {
    constexpr std::string_view prefix = "transformer.";
    const std::string name =
        stored_name.substr(stored_name.starts_with(prefix) ? prefix.size() : 0);
    // Some files also hold the causal mask, and a second copy of the tied embedding.
    const bool is_mask = name.ends_with(".attn.bias") || name.ends_with(".attn.masked_bias");
    if (!is_mask && name != "lm_head.weight") weights.emplace(name, weight);
  }
  require_shapes(weights, weight_shapes(architecture), file.string());
  return {architecture, std::move(tokenizer), std::move(weights)};
}

StoredModel load_trained(const fs::path& folder, const Checkpoint& checkpoint) try {
  if (!checkpoint.weights) fail("the run in {} has not saved any weights yet", folder.string());
  Weights weights = load_weights(folder, *checkpoint.weights, checkpoint.trained_shapes());
  if (checkpoint.base) {
    weights = merge_adapters(
        load_weights(folder, *checkpoint.base, weight_shapes(checkpoint.architecture)), weights);
  }
  return {checkpoint.architecture, load_tokenizer(folder, checkpoint), std::move(weights),
          checkpoint.chat};
} catch (const Error&) {
  // A run that is still training may have replaced the files meanwhile.
  const std::optional<Checkpoint> latest = read_checkpoint(folder);
  if (!latest || format_checkpoint(*latest) == format_checkpoint(checkpoint)) throw;
  return load_trained(folder, *latest);
}

}  // namespace

void check_download(const hub::Offers& files) {
  const auto named = [&](const char* name) {
    const auto found =
        std::ranges::find(files, name, [](auto& file) { return file.path.filename(); });
    if (found == files.end()) unsupported("{} has no {} beside it", files.back().name, name);
    return found;
  };
  const auto config = named("config.json");
  const std::string text =
      config->read ? decode_text(config->read(0, most_json_bytes)) : read_json_text(config->path);
  check_json_depth(text);
  read_config(text, config->name);
  named("tokenizer.json");
}

StoredModel load_model(const fs::path& folder, Reading reading) {
  if (!fs::is_directory(folder)) fail("{} is not a model's folder", folder.string());
  const std::optional<Checkpoint> checkpoint = read_checkpoint(folder);
  if (!checkpoint && !fs::exists(folder / "config.json")) {
    fail("{} holds no model: it has neither checkpoint.json nor config.json", folder.string());
  }
  StoredModel model =
      checkpoint ? load_trained(folder, *checkpoint) : load_pretrained(folder, reading);
  if (model.tokenizer.size() > model.architecture.vocabulary) {
    fail("{}: the tokeniser has {} tokens, and the model only {}", folder.string(),
         model.tokenizer.size(), model.architecture.vocabulary);
  }
  return model;
}

}  // namespace shoal::gpt
