#pragma once

#include "lm/tokenizer/added_tokens.h"
#include "lm/tokenizer/unicode.h"
#include "lm/tokenizer/vocabulary.h"

namespace shoal::gpt {

/// Byte-pair encoding, with the ids that Hugging Face's tokenizers library gives.
class Tokenizer {
 public:
  explicit Tokenizer(Vocabulary vocabulary);

  /// Appends to `tokens`, with no BOS token. Throws for text that is not UTF-8, or a character that
  /// has no token. Each `mark` is left out, once special tokens have been found.
  void encode(std::string_view text, Tokens& tokens, std::string_view mark = {}) const;
  /// Puts `mark` inside each special token of `text`, so that `encode` takes it as plain text.
  [[nodiscard]] std::string escape(std::string_view text, std::string_view mark) const;

  [[nodiscard]] std::string decode(std::span<const Token> tokens) const;
  /// The token's bytes in decoded text. Empty for an id past the vocabulary, as a model with a
  /// padded embedding may give.
  [[nodiscard]] std::string_view piece(Token token) const;

  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] const Rules& rules() const { return *vocabulary_.rules; }
  [[nodiscard]] int size() const { return static_cast<int>(vocabulary_.pieces.size()); }
  /// By its entry in `Vocabulary::pieces`.
  [[nodiscard]] std::optional<Token> find(std::string_view piece) const;
  [[nodiscard]] bool is_special(Token token) const;

 private:
  struct Merge {
    int rank;
    Token result;
  };
  struct Encoding;

  void index_merges();
  void split(std::string_view text, std::size_t step, Encoding& encoding) const;
  void append_word(std::string_view word, Encoding& encoding) const;
  [[nodiscard]] Tokens symbols_of(std::string_view word) const;
  [[nodiscard]] Tokens merged(Tokens tokens) const;

  Vocabulary vocabulary_;
  TextMap<Token> tokens_;
  std::vector<bool> special_;
  std::unordered_map<TokenPair, Merge, HashPair> merges_;
  AddedTokens before_normalizing_;
  AddedTokens after_normalizing_;
  AddedTokens special_tokens_;
  /// Empty if they are the vocabulary's own.
  std::vector<std::string> decoded_pieces_;
  /// Whether SentencePiece's words can be merged one by one, since no token spans two.
  bool merges_within_words_ = false;
};

/// Decodes tokens as they come, in whole characters.
class TextStream {
 public:
  /// `at_start` drops the space that SentencePiece puts before a text.
  explicit TextStream(const Tokenizer& tokenizer, bool at_start = true)
      : tokenizer_(&tokenizer), strips_space_(at_start && tokenizer.rules().strips_first_space) {}

  std::string write(Token token);
  std::string finish() { return characters_.finish(); }

 private:
  const Tokenizer* tokenizer_;
  bool strips_space_;
  Utf8Stream characters_;
};

}  // namespace shoal::gpt
