#include "lm/models/architecture.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace shoal::gpt {

Rope Rope::plain(int head_size, double base) {
  if (head_size % 2 != 0) fail("RoPE needs an even width for each head, not {}", head_size);
  Rope rope;
  for (int feature = 0; feature < head_size; feature += 2) {
    rope.rates.push_back(static_cast<float>(std::pow(base, -1.0 * feature / head_size)));
  }
  return rope;
}

Architecture Architecture::of(const Form& form) {
  const bool modern = form.form == "modern";
  if (form.form != "gpt2" && !modern) fail("the form \"{}\" is not gpt2 or modern", form.form);
  if (modern && form.biases) fail("the modern form has no biases");
  Architecture result{.layers = form.layers,
                      .heads = form.heads,
                      .kv_heads = form.heads,
                      .head_size = std::max(form.width / std::max(form.heads, 1), 1),
                      .width = form.width,
                      .mlp_width = 4 * std::clamp(form.width, 1, 1 << 16),
                      .context = form.context,
                      .vocabulary = form.vocabulary,
                      .centred_norms = !modern,
                      .epsilon = form.epsilon,
                      .head_norm = modern ? HeadNorm::plain : HeadNorm::none,
                      .activation = modern           ? Activation::relu_squared
                                    : form.gelu_tanh ? Activation::gelu_tanh
                                                     : Activation::gelu,
                      .biases = {form.biases, form.biases, form.biases, form.biases},
                      .form = form};
  check_sizes(result);
  if (form.width % form.heads != 0) {
    fail("the width, {}, is not a multiple of the {} heads", form.width, form.heads);
  }
  if (modern) result.rope = Rope::plain(result.head_size, 10'000);
  return result;
}

void check_sizes(const Architecture& architecture) {
  const auto require_within = [](const char* name, int value, int most) {
    if (value < 1 || value > most) fail("the {} must be from 1 to {}, not {}", name, most, value);
  };
  require_within("number of layers", architecture.layers, 1024);
  require_within("number of heads", architecture.heads, 1024);
  require_within("number of key and value heads", architecture.kv_heads, architecture.heads);
  require_within("width", architecture.width, 1 << 16);
  require_within("width of a head", architecture.head_size, 1 << 16);
  require_within("width of the MLP", architecture.mlp_width, 1 << 18);
  require_within("context", architecture.context, longest_context);
  require_within("size of the vocabulary", architecture.vocabulary, largest_vocabulary);
  if (architecture.heads % architecture.kv_heads != 0) {
    fail("the {} heads are not a multiple of the {} key and value heads", architecture.heads,
         architecture.kv_heads);
  }
  if (!(architecture.epsilon >= 0)) fail("the norms' epsilon is {}", architecture.epsilon);
}

}  // namespace shoal::gpt
