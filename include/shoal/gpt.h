#pragma once

// Language models: loading, generating and training.

#include <shoal/array.h>
#include <shoal/precision.h>

#include <shoal/hub.h>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal::gpt {

using Token = std::int32_t;
using Tokens = std::vector<Token>;

struct Message {
  std::string role;  ///< "system", "user" or "assistant"
  std::string content;
};

struct ChatPrompt {
  Tokens tokens;
  /// How many of the oldest messages were left out to fit the context.
  std::int64_t dropped = 0;
};

struct GenerateOptions {
  /// The most tokens to add.
  std::int64_t tokens = 200;
  /// 0 always takes the likeliest token.
  double temperature = 0.8;
  /// Draws from this many of the likeliest tokens; 0 is all.
  int top_k = 200;
  /// Then from the fewest whose share of the probability is at least this.
  double top_p = 1;
  std::uint64_t seed = 0;
  /// Goes on past the end-of-text token.
  bool ignore_end = false;
  /// After `top_p`, leaves out tokens that have under this share of the likeliest's probability.
  double min_p = 0;
  /// Divides the positive logit of any token of the prompt or the text, and multiplies a negative.
  double repetition_penalty = 1;
  /// Taken from the logit of a token that was generated: once, and for each time.
  double presence_penalty = 0;
  double frequency_penalty = 0;
  /// The text ends before the first of these.
  std::vector<std::string> stop = {};
};

struct Generation {
  /// Without the prompt, and without an end-of-text token that stopped it.
  Tokens tokens;
  bool reached_end = false;
  /// From the third token on: the first waits for the prompt, and the second for compiling.
  std::optional<double> tokens_per_second;
  /// All that `on_text` got. Unlike the tokens, it has no part of a stop string.
  std::string text;
  bool reached_stop = false;
  /// How many of the prompt's first tokens an earlier call had read already.
  std::int64_t cached_tokens = 0;
};

/// Copies share one model, and so may threads.
class Model {
 public:
  /// A folder that `train` or `save` wrote, one in Hugging Face's layout, or a GGUF file. Of a
  /// training run, it takes the weights with the best validation loss, with any LoRA adapters
  /// merged into them. Other weights are read when needed, which throws if their file has changed
  /// by then.
  ///
  /// With `Precision::automatic`, a model that is stored in f32 is computed in f32.
  static Model load(const std::filesystem::path& path, Precision precision = Precision::automatic);

  /// Writes the model alone, in f32, into a new or empty folder that transformers loads too.
  void save(const std::filesystem::path& folder) const;

  /// Starts with the model's BOS token, if it uses one. Special tokens in the text count as such.
  [[nodiscard]] Tokens encode(std::string_view text) const;
  /// Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string decode(std::span<const Token> tokens) const;

  /// Whether it was trained on chats, and so expects a `chat_prompt`.
  [[nodiscard]] bool is_chat() const;
  /// A conversation in the model's template, up to where its reply begins. Special tokens in the
  /// messages stay text. The oldest turns, but no system message, are left out until `reserve`
  /// tokens or half of the context are free.
  [[nodiscard]] ChatPrompt chat_prompt(std::span<const Message> messages,
                                       std::int64_t reserve = 0) const;
  /// The most tokens that it sees at once.
  [[nodiscard]] std::int64_t context() const;

  /// The scores of the token after each of `tokens`: [token, vocabulary].
  [[nodiscard]] Array logits(std::span<const Token> tokens) const;

  /// Continues `prompt`, which may be empty. `on_text` gets the new text as it comes, in whole
  /// characters, and returns whether to go on. When the context is full, its older half is dropped,
  /// though a model with a chat template of its own keeps the prompt, up to half of the context.
  /// Calls on one device from several threads are decoded in one batch, and a prompt that starts as
  /// an earlier text did is read only from where they differ.
  Generation generate(std::span<const Token> prompt, const GenerateOptions& options = {},
                      const std::function<bool(std::string_view)>& on_text = {}) const;

 private:
  struct Loaded;
  explicit Model(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}
  std::shared_ptr<const Loaded> loaded_;
};

/// The folder or file for `Model::load`, downloaded unless it is local or cached.
std::filesystem::path download(const std::string& model, const hub::Progress& progress = {});

/// The text after which a model with Shoal's own chat template writes its reply to `message`.
std::string chat_prompt(std::string_view message, std::string_view system = {});

/// What to train, and how. The defaults are the preset "small".
struct Recipe {
  /// "small", "base", or for a model `from` elsewhere, "fine-tune" or "lora".
  static Recipe named(std::string_view preset);
  /// That of the run in `folder`, if there is one.
  static std::optional<Recipe> of_run(const std::filesystem::path& folder);

  std::string preset = "small";

  /// The folder or file of a model to fine-tune, which brings its own form, sizes and tokeniser.
  std::string from = {};
  /// The rank of adapters to train in place of that model's weights, or 0.
  int lora = 0;

  std::string form = "gpt2";       ///< or "modern"
  std::string tokenizer = "char";  ///< or "bpe"
  int vocabulary = 4096;           ///< the most tokens that "bpe" makes
  int layers = 4;
  int heads = 4;
  int width = 128;

  int block = 64;      ///< tokens in a sequence
  int batch = 12;      ///< sequences in a batch
  int accumulate = 1;  ///< batches in a step
  int steps = 2000;
  double dropout = 0;
  /// The peak. It is reached after 100 steps or a tenth of them, and falls to a tenth of itself.
  double learning_rate = 1e-3;
  double weight_decay = 0.1;
  double validation = 0.1;  ///< the share of the data, at its end, that is held out
  int eval_every = 250;
  int save_every = 250;
  std::uint64_t seed = 0;
};

/// Throws for a setting that is out of range, as `train` would.
void check(const Recipe& recipe);

/// A text file as training reads it: UTF-8, without any byte order mark, and with "\n" for every
/// kind of line end. "-" is standard input.
std::string read_text(const std::filesystem::path& path);

struct Progress {
  std::int64_t parameters = 0;  ///< those being trained
  std::int64_t train_tokens = 0;
  std::int64_t val_tokens = 0;

  std::int64_t step = 0;  ///< how many are done
  std::optional<double> loss;
  /// Over the whole validation split, if it was measured at this step.
  std::optional<double> val_loss;
  std::optional<double> best_val_loss;
  std::int64_t best_step = 0;

  /// The median of this call's recent steps, leaving out the first if there are others.
  std::optional<double> step_ms;
  double tokens_per_second = 0;
  double seconds_left = 0;
};

/// Trains on text files, or on chats in files named *.jsonl, and keeps the run in `folder`.
/// Without `resume`, a folder that holds a run is refused. `on_progress` is called before the first
/// step and after each; if it returns false, the run is saved and stops. Training reseeds the
/// calling thread's random numbers.
Progress train(const std::vector<std::filesystem::path>& files, const std::filesystem::path& folder,
               const Recipe& recipe, bool resume = false,
               const std::function<bool(const Progress&)>& on_progress = {},
               Precision precision = Precision::automatic);

}  // namespace shoal::gpt
#pragma GCC visibility pop
