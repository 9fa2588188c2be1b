#pragma once

// All that turns a model's text into tokens and back, from any of the places that keep it.

#include <array>

#include "lm/chat/chat_template.h"
#include "lm/tokenizer/tokenizer.h"

namespace shoal::gpt {

struct TextFormat {
  /// With no template, and the end-of-text token as its end if the tokeniser has that.
  explicit TextFormat(Tokenizer tokenizer);

  /// Gives a model that has no template Shoal's plain one. Throws if no token can end a reply.
  void ensure_chat_template();

  /// The decoder of what a model writes after `prompt`. SentencePiece's space before the first word
  /// is dropped where that starts a text or a reply, and kept where it continues one.
  [[nodiscard]] TextStream stream_after(std::span<const Token> prompt) const;

  Tokenizer tokenizer;
  /// What goes before a text: a BOS token, or nothing. A chat template writes its own.
  Tokens opening;
  /// Each token that ends generation: EOS first, then such as the end of a turn.
  Tokens ends;
  std::optional<ChatTemplate> chat_template;

  NamedTokens named_tokens;
  /// The JSON of those two files, to pass on the settings that Shoal does not read.
  std::string tokenizer_config = "{}";
  std::string generation_config = "{}";
};

/// The contents of files, by name.
using TextFiles = std::map<std::string, std::string>;

/// The files of a Hugging Face repository that hold a text format. Only the first is required.
inline constexpr std::array text_file_names = {"tokenizer.json", "tokenizer_config.json",
                                               "special_tokens_map.json", "chat_template.jinja",
                                               "generation_config.json"};

/// `files` may also have config.json, for its end tokens. `source` is their folder, for messages.
TextFormat parse_text_format(const TextFiles& files, const std::filesystem::path& source);
TextFormat read_text_format(const std::filesystem::path& folder);
/// From a GGUF file's keys and values.
TextFormat gguf_text_format(const nlohmann::json& metadata);

/// Files that transformers and `parse_text_format` both load.
TextFiles text_files(const TextFormat& format);

}  // namespace shoal::gpt
