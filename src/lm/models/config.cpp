// What is missing has the default of transformers' class for that model.

#include "lm/models/config.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "base/error.h"
#include "text/json.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

/// Null counts as missing.
template <class T>
T setting(const Json& config, const char* key, T fallback) {
  if (!config.contains(key) || config[key].is_null()) return fallback;
  if constexpr (std::is_same_v<T, int>) {
    const auto wide = config[key].get<double>();
    if (std::abs(wide) > 2e9 || wide != std::floor(wide)) fail("its {} is {}", key, wide);
  }
  return config[key].get<T>();
}

void require_usual(const Json& config, const Json& usual, std::string_view family) {
  for (const auto& [key, value] : usual.items()) {
    if (setting(config, key.c_str(), value) == value) continue;
    unsupported("its {} is not {}'s", key, family);
  }
}

Architecture parse_gpt2(const Json& config) {
  const auto activation = setting<std::string>(config, "activation_function", "gelu_new");
  if (activation != "gelu" && activation != "gelu_new" && activation != "gelu_pytorch_tanh") {
    unsupported("it uses the activation {}", activation);
  }
  Architecture architecture =
      Architecture::of({.layers = setting(config, "n_layer", 12),
                        .heads = setting(config, "n_head", 12),
                        .width = setting(config, "n_embd", 768),
                        .context = setting(config, "n_positions", 1024),
                        .vocabulary = setting(config, "vocab_size", 50257),
                        .biases = true,
                        .gelu_tanh = activation != "gelu",
                        .epsilon = setting(config, "layer_norm_epsilon", 1e-5)});
  require_usual(config,
                {{"scale_attn_weights", true},
                 {"scale_attn_by_inverse_layer_idx", false},
                 {"add_cross_attention", false},
                 {"tie_word_embeddings", true},
                 {"n_inner", architecture.mlp_width}},
                "GPT-2");
  return architecture;
}

/// RoPE's scalings. Each slows some of the pairs of features, to reach a longer context.
class RopeScaling {
 public:
  RopeScaling(const Json& config, const Architecture& architecture)
      : given_(setting(config, "rope_scaling", setting(config, "rope_parameters", Json::object()))),
        base_(setting(given_, "rope_theta", setting(config, "rope_theta", 10'000.0))),
        size_(architecture.head_size),
        trained_(setting(given_, "original_max_position_embeddings", 1.0 * architecture.context)),
        factor_(setting(given_, "factor", architecture.context / trained_)),
        rope_(Rope::plain(size_, base_)) {
    require_usual(given_, {{"partial_rotary_factor", 1}, {"mrope_section", nullptr}}, "Llama");
  }

  Rope apply() && {
    const auto type = setting(given_, "rope_type", setting<std::string>(given_, "type", "default"));
    if (type == "linear") {
      slow_down([](int) { return 1.0; });
    } else if (type == "llama3") {
      apply_llama3();
    } else if (type == "yarn") {
      apply_yarn();
    } else if (type == "longrope" && given_.at("short_factor") == given_.at("long_factor")) {
      apply_factors();
    } else if (type != "default" && type != "dynamic") {  // which begins only past the context
      unsupported("it uses the RoPE scaling \"{}\"", type);
    }
    if (!std::ranges::all_of(rope_.rates, [](float rate) { return std::isfinite(rate); })) {
      fail("its RoPE settings give no angles");
    }
    return std::move(rope_);
  }

 private:
  /// `share(pair)` goes from 0, to leave its rate, to 1, to divide that by the factor.
  template <class Share>
  void slow_down(const Share& share) {
    for (int pair = 0; pair < size_ / 2; ++pair) {
      const double scale = std::lerp(1.0, 1 / factor_, std::clamp(share(pair), 0.0, 1.0));
      rope_.rates[pair] = static_cast<float>(rope_.rates[pair] * scale);
    }
  }

  void apply_llama3() {
    const double low = given_.at("low_freq_factor");
    const double high = given_.at("high_freq_factor");
    slow_down([&](int pair) {
      const double turns = trained_ * rope_.rates[pair] / (2 * std::numbers::pi);
      return (high - turns) / (high - low);
    });
  }

  void apply_yarn() {
    const auto pair_with = [&](double turns) {
      return size_ * std::log(trained_ / (turns * 2 * std::numbers::pi)) / (2 * std::log(base_));
    };
    double first = std::max(pair_with(setting(given_, "beta_fast", 32.0)), 0.0);
    double last = std::min(pair_with(setting(given_, "beta_slow", 1.0)), size_ - 1.0);
    if (setting(given_, "truncate", true)) {
      first = std::floor(first);
      last = std::ceil(last);
    }
    slow_down([&](int pair) { return (pair - first) / (last == first ? 0.001 : last - first); });
    const auto gain = [&](double rate) {
      return 1 + 0.1 * rate * std::log(std::max(factor_, 1.0));
    };
    const double own = setting(given_, "mscale", 0.0);
    const double all = setting(given_, "mscale_all_dim", 0.0);
    rope_.amplitude =
        setting(given_, "attention_factor", own != 0 && all != 0 ? gain(own) / gain(all) : gain(1));
  }

  void apply_factors() {
    const std::vector<float> factors = given_.at("short_factor");
    if (factors.size() != rope_.rates.size()) fail("it has {} factors for RoPE", factors.size());
    std::ranges::transform(rope_.rates, factors, rope_.rates.begin(), std::divides());
    const double gain = std::sqrt(1 + std::log(std::max(factor_, 1.0)) / std::log(trained_));
    rope_.amplitude = setting(given_, "attention_factor", gain);
  }

  Json given_;
  double base_;
  int size_;
  /// The context before the scaling.
  double trained_;
  double factor_;
  Rope rope_;
};

Architecture parse_llama(const Json& config, const std::string& type) {
  const bool is_llama = type == "llama";
  const bool is_mistral = type == "mistral";
  if (const auto name = setting<std::string>(config, "hidden_act", "silu");
      name != "silu" && name != "swish") {
    unsupported("it uses the activation {}", name);
  }
  require_usual(config, {{"partial_rotary_factor", 1}, {"use_sliding_window", false}}, "Llama");
  const char* const usual_layer = is_mistral ? "sliding_attention" : "full_attention";
  for (const Json& layer : setting(config, "layer_types", Json::array())) {
    if (layer != usual_layer) unsupported("its layer_types has {}", layer.dump());
  }
  const int heads = setting(config, "num_attention_heads", 32);
  const int width = setting(config, "hidden_size", 4096);
  const auto unless_given = [&](const char* key, int missing, int null) {
    return config.contains(key) ? setting(config, key, null) : missing;
  };
  const bool attention_biases =
      (is_llama || type == "qwen3") && setting(config, "attention_bias", false);
  Architecture result{
      .layers = setting(config, "num_hidden_layers", 32),
      .heads = heads,
      .kv_heads = unless_given("num_key_value_heads",
                               is_llama     ? heads
                               : is_mistral ? 8
                                            : 32,
                               heads),
      .head_size = setting(config, "head_dim", type == "qwen3" ? 128 : width / std::max(heads, 1)),
      .width = width,
      .mlp_width = setting(config, "intermediate_size",
                           is_llama     ? 11008
                           : is_mistral ? 14336
                                        : 22016),
      .context = std::min(setting(config, "max_position_embeddings",
                                  is_llama     ? 2048
                                  : is_mistral ? 131072
                                               : 32768),
                          longest_context),
      .vocabulary = setting(config, "vocab_size", is_llama || is_mistral ? 32000 : 151936),
      .window = is_mistral ? std::max(unless_given("sliding_window", 4096, 0), 0) : 0,
      .epsilon = setting(config, "rms_norm_eps", 1e-6),
      .head_norm = type == "qwen3" ? HeadNorm::weighted : HeadNorm::none,
      .tied = setting(config, "tie_word_embeddings", false),
      .biases = {.qkv = attention_biases || type == "qwen2",
                 .attention_output = attention_biases,
                 .mlp = is_llama && setting(config, "mlp_bias", false)},
      .config = config.dump()};
  check_sizes(result);
  result.rope = RopeScaling(config, result).apply();
  return result;
}

Architecture parse(const Json& config) {
  if (const Json method = setting(config, "quantization_config", Json()); !method.is_null()) {
    unsupported("it is quantised by {}; take the plain model, or a GGUF file of it",
                setting<std::string>(method, "quant_method", "another library"));
  }
  const std::string type = config.value("model_type", "");
  for (const std::string& name : setting(config, "architectures", std::vector<std::string>())) {
    if (name.ends_with("Classification") || name.ends_with("QuestionAnswering")) {
      unsupported("it is a {}, which writes no text", name);
    }
  }
  if (type == "gpt2") return parse_gpt2(config);
  if (type == "llama" || type == "mistral" || type == "qwen2" || type == "qwen3") {
    return parse_llama(config, type);
  }
  unsupported("its model_type is \"{}\", and Shoal runs gpt2, llama, mistral, qwen2 and qwen3",
              type);
}

Json config_of_form(const Architecture& model) {
  // Without these, transformers would assume tokens that a small vocabulary lacks.
  Json config = {{"vocab_size", model.vocabulary},
                 {"tie_word_embeddings", true},
                 {"bos_token_id", nullptr},
                 {"eos_token_id", nullptr},
                 {"pad_token_id", nullptr}};
  if (model.learns_positions()) {
    config.update({{"model_type", "gpt2"},
                   {"architectures", {"GPT2LMHeadModel"}},
                   {"n_layer", model.layers},
                   {"n_head", model.heads},
                   {"n_embd", model.width},
                   {"n_positions", model.context},
                   {"activation_function", model.form.gelu_tanh ? "gelu_new" : "gelu"},
                   {"layer_norm_epsilon", model.epsilon}});
    return config;
  }
  // With this activation, Apertus has just the layers of the modern form.
  config.update({{"model_type", "apertus"},
                 {"architectures", {"ApertusForCausalLM"}},
                 {"hidden_act", "relu2"},
                 {"num_hidden_layers", model.layers},
                 {"num_attention_heads", model.heads},
                 {"num_key_value_heads", model.heads},
                 {"hidden_size", model.width},
                 {"intermediate_size", model.mlp_width},
                 {"max_position_embeddings", model.context},
                 {"rms_norm_eps", model.epsilon},
                 {"rope_theta", 10'000.0},
                 {"rope_scaling", {{"rope_type", "default"}, {"rope_theta", 10'000.0}}}});
  return config;
}

}  // namespace

Architecture parse_config(const std::string& text, const std::string& source) {
  try {
    check_json_depth(text);
    return parse(Json::parse(text));
  } catch (const Unsupported& error) {
    unsupported("{}: {}", source, error.what());
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", source, error.what());
  }
}

std::string format_config(const Architecture& architecture, const std::string& weights_file) {
  Json config =
      architecture.config.empty() ? config_of_form(architecture) : Json::parse(architecture.config);
  config["dtype"] = config["torch_dtype"] = "float32";
  config["tie_word_embeddings"] = architecture.tied;
  // These name files of the folder that the model came from.
  config.erase("transformers_weights");
  config.erase("auto_map");
  if (!weights_file.empty()) config["transformers_weights"] = weights_file;
  return config.dump(2) + "\n";
}

}  // namespace shoal::gpt
