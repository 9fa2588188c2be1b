#pragma once

// All of a tokenizer.json but its tokens: how text is normalised, split into words, and decoded.

#include <shoal/gpt.h>

#include <nlohmann/json_fwd.hpp>

#include "lm/tokenizer/pattern.h"

namespace shoal::gpt {

/// How SentencePiece writes a space.
inline constexpr std::string_view metaspace = "\u2581";

struct Rules {
  using Normalizer = std::function<std::string(std::string_view)>;
  /// `at_start` says whether nothing comes before the text.
  using PreTokenizer = std::function<void(std::string_view, bool at_start, const TextSink&)>;

  std::vector<Normalizer> normalizers;
  std::vector<PreTokenizer> pre_tokenizers;

  /// Whether a word's bytes merge. If not, its characters do.
  bool byte_level = false;
  /// A word that is a token is taken whole, whatever its merges would give.
  bool ignore_merges = false;
  /// A character that has no token becomes tokens such as <0xE2>.
  bool byte_fallback = false;
  /// Or else this token, if it is not empty; with `fuse_unknown`, one for a run of them.
  std::string unknown;
  bool fuse_unknown = false;

  bool decodes_metaspace = false;
  /// Decoding drops the space that encoding put before the text.
  bool strips_first_space = false;

  /// What the post-processor puts before a text: a BOS token, or nothing.
  Tokens opening;

  /// The JSON that these were read from, to write back.
  std::string source;
};

/// From the root of a tokenizer.json. Throws `Unsupported` with the name of a part that Shoal
/// lacks.
std::shared_ptr<const Rules> parse_rules(const nlohmann::json& root);

/// Those of the tokenisers that Shoal learns: GPT-2's, or a token for each character.
std::shared_ptr<const Rules> learnt_rules(bool byte_level);

/// Whether `key` has a value other than null, false or "".
bool is_set(const nlohmann::json& object, const char* key);

}  // namespace shoal::gpt
