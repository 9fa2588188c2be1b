#pragma once

#include <shoal/gpt.h>

namespace shoal::gpt {

struct Chat {
  std::string source;  ///< its file and line, for messages
  std::vector<Message> messages;
};

/// JSON Lines, with {"messages": [{"role": ..., "content": ...}, ...]} on each line that is not
/// empty. `text` is what `read_text` gave for `file`. A chat ends with its last reply.
std::vector<Chat> parse_chats(std::string_view text, const std::filesystem::path& file);

}  // namespace shoal::gpt
