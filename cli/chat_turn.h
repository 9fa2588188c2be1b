#pragma once

// How `shoal chat`, the server and Python share a model's context between a chat and its next
// reply.

#include <shoal/gpt.h>

#include <algorithm>

namespace shoal::cli {

struct ChatTurn {
  gpt::ChatPrompt prompt;
  /// The reply ends with the context, since going on would drop the system message.
  std::int64_t most_tokens = 0;
};

/// `tokens` is the user's limit on the reply, if there is one.
inline ChatTurn next_turn(const gpt::Model& model, std::span<const gpt::Message> messages,
                          std::optional<std::int64_t> tokens) {
  constexpr std::int64_t usual_reply = 512;
  gpt::ChatPrompt prompt =
      model.chat_prompt(messages, tokens.value_or(std::min(usual_reply, model.context() / 4)));
  const std::int64_t room = model.context() - std::ssize(prompt.tokens);
  // Only Shoal's own small models take a prompt that leaves no room.
  if (room <= 0) return {std::move(prompt), tokens.value_or(usual_reply)};
  return {std::move(prompt), std::min(room, tokens.value_or(room))};
}

}  // namespace shoal::cli
