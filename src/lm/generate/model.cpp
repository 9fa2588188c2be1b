#include <shoal/gpt.h>

#include <chrono>

#include "base/error.h"
#include "graph/precision.h"
#include "lm/generate/decoder.h"
#include "lm/generate/sampler.h"
#include "lm/models/checkpoint.h"
#include "lm/models/stored_model.h"
#include "lm/tokenizer/unicode.h"

namespace shoal::gpt {

struct Model::Loaded : StoredModel {
  Loaded(StoredModel stored, Precision precision)
      : StoredModel(std::move(stored)), precision(precision) {}

  void require_known(std::span<const Token> tokens) const {
    for (const Token token : tokens) {
      if (token >= 0 && token < architecture.vocabulary) continue;
      fail("the token {} is outside the vocabulary of {}", token, architecture.vocabulary);
    }
  }

  /// What stands in for an empty prompt: the start of a text, or else of a line.
  [[nodiscard]] Token opening() const {
    return tokenizer.find(end_of_text).value_or(tokenizer.find("\n").value_or(0));
  }

  Precision precision;
  Decoder decoder{architecture, weights, precision};
};

Model Model::load(const std::filesystem::path& folder, Precision precision) {
  StoredModel stored = load_model(folder, Reading::deferred);
  stored.weights = as_constants(std::move(stored.weights));
  return Model(std::make_shared<Loaded>(std::move(stored), precision));
}

void Model::save(const std::filesystem::path& folder) const {
  if (!folder.empty() && !read_checkpoint(folder)) remove_leftovers(folder);
  require_empty(folder);
  create_folder(folder);
  commit_checkpoint(folder, {.architecture = loaded_->architecture,
                             .chat = loaded_->chat,
                             .tokenizer = store_tokenizer(folder, loaded_->tokenizer),
                             .weights = store_arrays(folder, "model", loaded_->weights)});
}

Tokens Model::encode(std::string_view text) const {
  Tokens tokens;
  loaded_->tokenizer.encode(text, tokens);
  return tokens;
}

std::string Model::decode(std::span<const Token> tokens) const {
  loaded_->require_known(tokens);
  Utf8Stream stream;
  std::string text;
  for (const Token token : tokens) text += stream.write(loaded_->tokenizer.piece(token));
  return text + stream.finish();
}

bool Model::is_chat() const { return loaded_->chat; }

std::int64_t Model::context() const { return loaded_->architecture.context; }

Array Model::logits(std::span<const Token> tokens) const {
  if (tokens.empty() || std::ssize(tokens) > context()) {
    fail("logits: the model takes from 1 to {} tokens, not {}", context(), tokens.size());
  }
  loaded_->require_known(tokens);
  const PrecisionScope scope(loaded_->precision);
  return Network(loaded_->architecture, loaded_->weights)
      .logits(Array::from_bytes(std::as_bytes(tokens), {1, std::ssize(tokens)}, DType::i32));
}

Generation Model::generate(std::span<const Token> prompt, const GenerateOptions& options,
                           const std::function<bool(std::string_view)>& on_text) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t untimed_tokens = 2;
  loaded_->require_known(prompt);
  Sampler sampler(options);
  Generation result;
  if (options.tokens <= 0) return result;

  const Token opening = loaded_->opening();
  const Token end = options.ignore_end ? -1 : loaded_->tokenizer.find(end_of_text).value_or(-1);
  const auto deliver = [&](const std::string& text) {
    return text.empty() || !on_text || on_text(text);
  };
  Decoder::Sequence sequence =
      loaded_->decoder.start(prompt.empty() ? std::span(&opening, 1) : prompt);
  Utf8Stream stream;
  Clock::time_point warm;
  for (std::int64_t count = 1;; ++count) {
    const Token token = sampler.draw(sequence.logits.values<float>());
    if (count == untimed_tokens) warm = Clock::now();
    if (count > untimed_tokens) {
      const std::chrono::duration<double> taken = Clock::now() - warm;
      result.tokens_per_second = static_cast<double>(count - untimed_tokens) / taken.count();
    }
    result.reached_end = token == end;
    if (result.reached_end) break;
    result.tokens.push_back(token);
    if (!deliver(stream.write(loaded_->tokenizer.piece(token)))) return result;
    if (count == options.tokens) break;
    loaded_->decoder.extend(sequence, token);
  }
  deliver(stream.finish());
  return result;
}

}  // namespace shoal::gpt
