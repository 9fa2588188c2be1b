#pragma once

// Conversations as tokens. A special token in a message's text stays text.

#include "lm/chat/text_format.h"

namespace shoal::gpt {

/// The prompt for the assistant's next reply. It drops the oldest turns, but never a system message
/// or the last turn, until `reserve` tokens or half of the context are free. Throws if what it must
/// keep leaves no room at all.
ChatPrompt chat_prompt(const TextFormat& format, std::span<const Message> messages,
                       std::int64_t context, std::int64_t reserve);

struct ChatExample {
  Tokens tokens;
  /// The loss mask: true for the assistant's replies, and for the token that ends each.
  std::vector<bool> learnt;
};

/// A whole chat, to train on.
ChatExample chat_example(const TextFormat& format, std::span<const Message> messages);

}  // namespace shoal::gpt
