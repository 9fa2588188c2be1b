#pragma once

// A tokeniser as data, and where it comes from: learning, tokenizer.json, or a GGUF file.

#include "lm/tokenizer/rules.h"
#include "text/json.h"

namespace shoal::gpt {

inline constexpr std::string_view end_of_text = "<|endoftext|>";

using TokenPair = std::pair<Token, Token>;

struct HashPair {
  std::size_t operator()(TokenPair pair) const {
    return static_cast<std::size_t>(pair.first) * 0x9E3779B1U + pair.second;
  }
};

/// A token that is found in the text before that is split into words.
struct AddedToken {
  Token token = 0;
  /// It has a meaning to the model, such as the end of a turn, and so users may not type it.
  bool special = true;
  /// It is found after normalising, not before.
  bool normalized = false;
  /// It takes the white space to its left, or right.
  bool lstrip = false;
  bool rstrip = false;
};

struct Vocabulary {
  std::shared_ptr<const Rules> rules;
  /// Each token's bytes if the rules are byte-level, and otherwise its text in the file: "▁the".
  std::vector<std::string> pieces = {};
  /// The earlier pair merges first.
  std::vector<TokenPair> merges = {};
  /// SentencePiece's own, for each token. Merges into tokens of equal score go from left to right.
  std::vector<float> scores = {};
  std::vector<AddedToken> added = {};
};

/// The characters of `texts` in Unicode's order, then the end-of-text token if they have one.
Vocabulary collect_characters(const std::vector<std::string_view>& texts);

/// Byte-pair encoding: the 256 bytes, merges of the commonest pair while it occurs twice, and the
/// end-of-text token, up to `size` in all.
Vocabulary learn_merges(const std::vector<std::string_view>& texts, int size);

/// To and from the `tokenizer.json` of Hugging Face's tokenizers library. `name` is for messages.
std::string to_json(const Vocabulary& vocabulary);
Vocabulary parse_vocabulary(std::string_view json, const std::string& name);
Vocabulary load_vocabulary(const std::filesystem::path& path,
                           std::int64_t most_bytes = most_json_bytes);

/// From a GGUF file's keys and values. A file with "no_vocab" gives no pieces.
Vocabulary gguf_vocabulary(const nlohmann::json& metadata);

}  // namespace shoal::gpt
