#pragma once

#include <shoal/gpt.h>

#include <map>

namespace shoal::gpt {

/// The text of the tokens that a template may use, by name: "bos_token", "eos_token".
using NamedTokens = std::map<std::string, std::string>;

/// Writes a conversation as the text that a model was trained on.
class ChatTemplate {
 public:
  /// `source` is Jinja. A fault in it shows only on rendering, so the model still continues text.
  ChatTemplate(std::string_view source, NamedTokens tokens);

  /// Shoal's own, for models that came with none: "User:\nHi\nAssistant:\nHello" and the end token.
  /// It needs no Jinja.
  static ChatTemplate plain(std::string_view end, std::string_view opening = {});

  /// What transformers' `apply_chat_template` gives. With `add_generation_prompt`, it ends where
  /// the assistant's reply begins.
  [[nodiscard]] std::string render(std::span<const Message> messages,
                                   bool add_generation_prompt) const;

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] bool is_plain() const;

 private:
  std::string source_;
  NamedTokens tokens_;
};

/// Throws unless it is "system", "user" or "assistant".
void check_role(std::string_view role);

}  // namespace shoal::gpt
