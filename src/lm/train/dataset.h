#pragma once

#include <shoal/transforms.h>

#include <random>

#include "lm/chat/text_format.h"
#include "lm/train/corpus.h"

namespace shoal::gpt {

/// A corpus as tokens, split for training and validation. A batch is the inputs, the targets and,
/// unless all of those count, a mask: each [sequence, position].
class Dataset {
 public:
  /// Throws if there is too little for one batch.
  Dataset(const Corpus& corpus, const TextFormat& format, const Recipe& recipe);

  [[nodiscard]] Arrays draw_batch(std::mt19937_64& random) const;

  /// The batches hold each target of the validation split once, and always have a mask.
  [[nodiscard]] std::int64_t validation_batches() const;
  [[nodiscard]] Arrays validation_batch(std::int64_t index) const;

  [[nodiscard]] std::int64_t train_tokens() const { return split_; }
  [[nodiscard]] std::int64_t val_tokens() const { return std::ssize(tokens_) - split_; }
  [[nodiscard]] std::span<const Token> tokens() const { return tokens_; }

 private:
  /// The inputs of one sequence. Its targets lie one token later.
  struct Window {
    std::int64_t start;
    std::int64_t length;
  };

  void take_texts(const Corpus& corpus, const TextFormat& format, double validation);
  void take_chats(const Corpus& corpus, const TextFormat& format, double validation);
  void add_windows(std::vector<Window>& windows, std::int64_t start, std::int64_t end) const;
  [[nodiscard]] Arrays batch_of(std::span<const Window> windows, bool masked) const;

  bool chats_;
  std::int64_t block_;
  std::int64_t batch_;
  Tokens tokens_;
  std::vector<bool> learnt_;
  std::int64_t split_ = 0;
  /// Empty for text, where a sequence may start anywhere.
  std::vector<Window> training_;
  std::vector<Window> validation_;
};

}  // namespace shoal::gpt
