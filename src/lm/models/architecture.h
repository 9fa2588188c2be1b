#pragma once

// What one decoder-only transformer differs from another in.

#include <cstdint>
#include <string>
#include <vector>

namespace shoal::gpt {

inline constexpr int longest_context = 1 << 20;
inline constexpr int largest_vocabulary = 1 << 21;

enum class Activation : std::uint8_t { gelu, gelu_tanh, relu_squared, swiglu };

/// An RMS norm of each head's queries and keys.
enum class HeadNorm : std::uint8_t { none, plain, weighted };

struct Rope {
  /// The angle by which each pair of a head's features turns, for each position.
  std::vector<float> rates;
  /// Multiplies the cosines and sines.
  double amplitude = 1;

  static Rope plain(int head_size, double base);
};

/// A model of GPT-2's or of Shoal's own making, as a checkpoint records it.
struct Form {
  /// "gpt2" has learnt positions, layer norm and GELU. "modern" has RoPE, RMS norm, normalised
  /// queries and keys, and ReLU².
  std::string form = "gpt2";
  int layers = 0;
  int heads = 0;
  int width = 0;
  int context = 0;
  int vocabulary = 0;
  bool biases = false;
  /// The approximate GELU of OpenAI's models.
  bool gelu_tanh = false;
  double epsilon = 1e-5;
};

struct Architecture {
  int layers = 0;
  int heads = 0;
  /// Each serves as many of the queries' heads.
  int kv_heads = 0;
  int head_size = 0;
  int width = 0;
  int mlp_width = 0;
  int context = 0;
  int vocabulary = 0;
  /// How many of the latest tokens attention sees, or 0 for all.
  int window = 0;

  /// Layer norm, or else RMS norm.
  bool centred_norms = false;
  double epsilon = 1e-5;
  HeadNorm head_norm = HeadNorm::none;
  Activation activation = Activation::swiglu;
  /// With no rates, positions are learnt.
  Rope rope = {};
  /// Whether the token table also scores the next token.
  bool tied = true;

  struct Biases {
    bool norms = false;
    bool qkv = false;
    bool attention_output = false;
    bool mlp = false;
  };
  Biases biases = {};

  /// Where it comes from: transformers' config.json for the Llama family, and else a form.
  std::string config = {};
  Form form = {};

  /// Throws for a form or sizes that make no network.
  static Architecture of(const Form& form);

  [[nodiscard]] bool learns_positions() const { return rope.rates.empty(); }
  [[nodiscard]] std::int64_t query_width() const { return std::int64_t{heads} * head_size; }
  [[nodiscard]] std::int64_t kv_width() const { return std::int64_t{kv_heads} * head_size; }
};

/// Throws for sizes that make no network.
void check_sizes(const Architecture& architecture);

}  // namespace shoal::gpt
