#pragma once

#include <shoal/gpt.h>

#include <unordered_map>

#include "text/json.h"

namespace shoal::gpt {

inline constexpr std::string_view end_of_text = "<|endoftext|>";

using TokenPair = std::pair<Token, Token>;

struct HashPair {
  std::size_t operator()(TokenPair pair) const {
    return (static_cast<std::size_t>(pair.first) << 32U) + pair.second;
  }
};

struct Vocabulary {
  /// Whether text is split into words, and those into bytes that merge. If not, each character is a
  /// token.
  bool byte_level = false;
  /// The bytes of each token.
  std::vector<std::string> pieces = {};
  /// The earlier pair merges first.
  std::vector<TokenPair> merges = {};
  /// Tokens that are found in the text before it is split.
  Tokens special = {};
};

/// The characters of `texts` in Unicode's order, then the end-of-text token if they have one.
Vocabulary collect_characters(const std::vector<std::string_view>& texts);

/// Byte-pair encoding: the 256 bytes, merges of the commonest pair while it occurs twice, and the
/// end-of-text token, up to `size` in all.
Vocabulary learn_merges(const std::vector<std::string_view>& texts, int size);

/// To and from the `tokenizer.json` of Hugging Face's tokenizers library.
std::string to_json(const Vocabulary& vocabulary);
Vocabulary load_vocabulary(const std::filesystem::path& path,
                           std::int64_t most_bytes = most_json_bytes);

class Tokenizer {
 public:
  explicit Tokenizer(Vocabulary vocabulary);

  /// Appends to `tokens`. Throws for text that is not UTF-8, or a character that has no token.
  void encode(std::string_view text, Tokens& tokens) const;
  /// Empty for an id past the vocabulary, as a model with a padded embedding may give.
  [[nodiscard]] std::string_view piece(Token token) const;

  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] int size() const { return static_cast<int>(vocabulary_.pieces.size()); }
  [[nodiscard]] std::optional<Token> find(std::string_view piece) const;

 private:
  struct Merge {
    int rank;
    Token result;
  };
  using KnownWords = std::unordered_map<std::string_view, Tokens>;

  void encode_plain(std::string_view text, KnownWords& known, Tokens& tokens) const;
  [[nodiscard]] Tokens encode_word(std::string_view word) const;
  [[nodiscard]] Token token_of(std::string_view piece) const;

  Vocabulary vocabulary_;
  std::unordered_map<std::string, Token> tokens_;
  std::unordered_map<TokenPair, Merge, HashPair> merges_;
};

}  // namespace shoal::gpt
