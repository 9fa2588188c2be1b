#include <shoal/gpt.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/fork.h"
#include "graph/precision.h"
#include "graph/tape.h"
#include "graph/trace.h"
#include "lm/chat/conversation.h"
#include "lm/generate/batcher.h"
#include "lm/generate/stop_strings.h"

namespace shoal::gpt {

struct Model::Loaded : StoredModel {
  Loaded(StoredModel stored, Precision precision)
      : StoredModel(std::move(stored)), decoder(*this, precision) {}

  void require_known(std::span<const Token> tokens) const {
    for (const Token token : tokens) {
      if (token >= 0 && token < architecture.vocabulary) continue;
      fail("the token {} is outside the vocabulary of {}", token, architecture.vocabulary);
    }
  }

  /// What the network reads of `prompt`. For an empty one, that is the start of a text or of a
  /// line.
  [[nodiscard]] Tokens seen_of(std::span<const Token> prompt) const {
    if (prompt.empty() && !text.opening.empty()) return text.opening;
    if (prompt.empty()) {
      return {text.tokenizer.find(end_of_text).value_or(text.tokenizer.find("\n").value_or(0))};
    }
    const auto last = prompt.last(std::min<std::size_t>(prompt.size(), architecture.context));
    Tokens seen(last.begin(), last.end());
    if (!text.opening.empty() && prompt.front() == text.opening.front() && seen.size() > 1) {
      seen.front() = prompt.front();
    }
    return seen;
  }

  /// That of the current device.
  Batcher& batcher() const {
    const std::scoped_lock lock(mutex);
    return batchers.try_emplace(&Backend::of(current_device()), *this, decoder).first->second;
  }

  Decoder decoder;
  ModelPrecision narrowed{Precision::f16};
  mutable ForkAware<std::mutex> mutex;
  mutable std::map<const Backend*, Batcher> batchers;
};

std::string chat_prompt(std::string_view message, std::string_view system) {
  std::vector<Message> messages = {{"user", std::string(message)}};
  if (!system.empty()) messages.insert(messages.begin(), {"system", std::string(system)});
  return ChatTemplate::plain(end_of_text).render(messages, true);
}

Model Model::load(const std::filesystem::path& path, Precision precision) {
  return Model(std::make_shared<Loaded>(load_model(path), precision));
}

void Model::save(const std::filesystem::path& folder) const { save_model(*loaded_, folder); }

Tokens Model::encode(std::string_view text) const {
  Tokens tokens = loaded_->text.opening;
  loaded_->text.tokenizer.encode(text, tokens);
  return tokens;
}

std::string Model::decode(std::span<const Token> tokens) const {
  loaded_->require_known(tokens);
  return loaded_->text.tokenizer.decode(tokens);
}

bool Model::is_chat() const { return loaded_->text.chat_template.has_value(); }

ChatPrompt Model::chat_prompt(std::span<const Message> messages, std::int64_t reserve) const {
  return gpt::chat_prompt(loaded_->text, messages, context(), reserve);
}

std::int64_t Model::context() const { return loaded_->architecture.context; }

Array Model::logits(std::span<const Token> tokens) const {
  if (tokens.empty() || std::ssize(tokens) > context()) {
    fail("logits: the model takes from 1 to {} tokens, not {}", context(), tokens.size());
  }
  loaded_->require_known(tokens);
  const Decoder& decoder = loaded_->decoder;
  if (!decoder.may_narrow() || !can_round_activations()) return decoder.logits(tokens);
  const auto compute = [&] {
    Arrays results = {decoder.logits(tokens)};
    eval(results);
    return results;
  };
  return loaded_->narrowed.run(compute).front();
}

Generation Model::generate(std::span<const Token> prompt, const GenerateOptions& options,
                           const std::function<bool(std::string_view)>& on_text) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t untimed_tokens = 2;
  if (Trace::current() != nullptr || Tape::current() != nullptr) {
    fail("generate cannot be called inside a compiled or differentiated function");
  }
  loaded_->require_known(prompt);
  StopStrings stops(options.stop);
  Generation result;
  if (options.tokens <= 0) return result;

  const auto deliver = [&](const std::string& text) {
    result.text += text;
    result.reached_stop = stops.has_stopped();
    return (text.empty() || !on_text || on_text(text)) && !result.reached_stop;
  };
  TextStream stream = loaded_->text.stream_after(prompt);
  Batcher::Request request(loaded_->batcher(), loaded_->seen_of(prompt), options);
  Clock::time_point warm;
  for (std::int64_t count = 1; count <= options.tokens; ++count) {
    const Token token = request.next();
    result.cached_tokens = request.reused();
    if (count == untimed_tokens) warm = Clock::now();
    if (count > untimed_tokens) {
      const std::chrono::duration<double> taken = Clock::now() - warm;
      result.tokens_per_second = static_cast<double>(count - untimed_tokens) / taken.count();
    }
    result.reached_end = !options.ignore_end && std::ranges::count(loaded_->text.ends, token) > 0;
    if (result.reached_end) break;
    result.tokens.push_back(token);
    if (!deliver(stops.write(stream.write(token)))) return result;
  }
  if (deliver(stops.write(stream.finish()))) deliver(stops.finish());
  return result;
}

}  // namespace shoal::gpt
