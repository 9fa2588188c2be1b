#include "lm/train/dataset.h"

#include <algorithm>

#include "base/context.h"
#include "base/shape.h"
#include "lm/chat/conversation.h"

namespace shoal::gpt {
namespace {

std::int64_t training_share(std::int64_t count, double validation) {
  return static_cast<std::int64_t>(static_cast<double>(count) * (1 - validation));
}

/// In Shoal's own template, a reply is encoded apart from what precedes it, as it is when the model
/// writes one. A checkpoint's checksum is of these tokens.
ChatExample example_of(const TextFormat& format, std::span<const Message> messages) {
  const ChatTemplate& layout = format.chat_template.value();
  if (!layout.is_plain()) return chat_example(format, messages);
  ChatExample example;
  std::size_t done = 0;
  const auto add = [&](const std::string& so_far, bool learnt) {
    format.tokenizer.encode(std::string_view(so_far).substr(done), example.tokens);
    example.learnt.resize(example.tokens.size(), learnt);
    done = so_far.size();
  };
  for (std::size_t index = 0; index < messages.size(); ++index) {
    if (messages[index].role != "assistant") continue;
    add(layout.render(messages.first(index), true), false);
    add(layout.render(messages.first(index + 1), false), true);
  }
  return example;
}

}  // namespace

Dataset::Dataset(const Corpus& corpus, const TextFormat& format, const Recipe& recipe)
    : chats_(corpus.is_of_chats), block_(recipe.block), batch_(recipe.batch) {
  if (chats_) {
    take_chats(corpus, format, recipe.validation);
  } else {
    take_texts(corpus, format, recipe.validation);
  }
  if (validation_.empty()) fail("too little text is left for validation; hold out a larger share");
}

void Dataset::take_texts(const Corpus& corpus, const TextFormat& format, double validation) {
  for (const Document& document : corpus.documents) {
    if (!format.ends.empty() && !tokens_.empty()) tokens_.push_back(format.ends.front());
    tokens_.insert(tokens_.end(), format.opening.begin(), format.opening.end());
    in_context(document.source, [&] { format.tokenizer.encode(document.text, tokens_); });
  }
  learnt_.resize(tokens_.size(), true);
  split_ = training_share(std::ssize(tokens_), validation);
  if (split_ <= batch_ * block_) {
    fail(
        "too little text for one batch: {} sequences of {} need {} tokens, and there are {} to "
        "train on; add text, or lower the batch or the block",
        batch_, block_, batch_ * block_ + 1, split_);
  }
  add_windows(validation_, split_, std::ssize(tokens_));
}

void Dataset::take_chats(const Corpus& corpus, const TextFormat& format, double validation) {
  const std::int64_t trained = training_share(std::ssize(corpus.chats), validation);
  std::int64_t cut = 0;
  for (std::int64_t index = 0; index < std::ssize(corpus.chats); ++index) {
    const std::int64_t start = std::ssize(tokens_);
    const Chat& chat = corpus.chats[index];
    const ChatExample example =
        in_context(chat.source, [&] { return example_of(format, chat.messages); });
    tokens_.insert(tokens_.end(), example.tokens.begin(), example.tokens.end());
    learnt_.insert(learnt_.end(), example.learnt.begin(), example.learnt.end());
    add_windows(index < trained ? training_ : validation_, start, std::ssize(tokens_));
    if (index < trained) split_ = std::ssize(tokens_);
    if (std::ssize(tokens_) - start > block_ + 1) ++cut;
  }
  if (std::ssize(training_) < batch_) {
    fail(
        "too little text for one batch: it has {} sequences, and there are {} chats to train on; "
        "add chats, or lower the batch",
        batch_, trained);
  }
  if (cut == 0) return;
  notice(
      fmt::format("{} of {} chats are longer than the block of {} tokens, and are learnt in parts",
                  cut, corpus.chats.size(), block_));
}

void Dataset::add_windows(std::vector<Window>& windows, std::int64_t start,
                          std::int64_t end) const {
  for (; start + 1 < end; start += block_) {
    const std::int64_t length = std::min(block_, end - 1 - start);
    const auto targets = learnt_.begin() + start + 1;
    if (std::count(targets, targets + length, true) > 0) windows.push_back({start, length});
  }
}

Arrays Dataset::batch_of(std::span<const Window> windows, bool masked) const {
  Tokens inputs(batch_ * block_);
  Tokens targets(inputs.size());
  std::vector<float> mask(masked ? inputs.size() : 0);
  std::int64_t row = 0;
  for (const auto& [start, length] : windows) {
    std::copy_n(&tokens_[start], length, &inputs[row]);
    std::copy_n(&tokens_[start + 1], length, &targets[row]);
    if (masked) std::copy_n(learnt_.begin() + start + 1, length, &mask[row]);
    row += block_;
  }
  const Shape shape = {batch_, block_};
  Arrays batch = {Array(inputs, shape), Array(targets, shape)};
  if (masked) batch.emplace_back(mask, shape);
  return batch;
}

Arrays Dataset::draw_batch(std::mt19937_64& random) const {
  // The standard fixes the generator's numbers, but not a distribution's.
  const auto below = [&](std::uint64_t count) { return std::int64_t(random() % count); };
  std::vector<Window> windows(batch_);
  for (Window& window : windows) {
    window = chats_ ? training_[below(training_.size())] : Window{below(split_ - block_), block_};
  }
  return batch_of(windows, chats_);
}

std::int64_t Dataset::validation_batches() const {
  return ceil_div(std::ssize(validation_), batch_);
}

Arrays Dataset::validation_batch(std::int64_t index) const {
  const auto rest = std::span(validation_).subspan(index * batch_);
  return batch_of(rest.first(std::min<std::int64_t>(batch_, std::ssize(rest))), true);
}

}  // namespace shoal::gpt
