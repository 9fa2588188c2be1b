#include "lm/chat/chat_file.h"

#include <nlohmann/json.hpp>

#include "base/context.h"
#include "lm/chat/chat_template.h"
#include "lm/tokenizer/unicode.h"
#include "platform/files.h"
#include "text/json.h"
#include "text/replace.h"

namespace shoal::gpt {
namespace {

Message message_of(const nlohmann::json& entry) {
  for (const char* key : {"role", "content"}) {
    if (entry.contains(key) && entry[key].is_string()) continue;
    fail("each message needs a \"{}\" that is a string", key);
  }
  const std::string role = lower_case(entry["role"]);
  check_role(role);
  const std::string content = entry["content"];
  return {role, replace_all(replace_all(content, "\r\n", "\n"), "\r", "\n")};
}

std::vector<Message> messages_of(std::string_view line) {
  check_json_depth(line);
  const auto chat = nlohmann::json::parse(line, nullptr, false);
  if (chat.is_discarded()) fail("it is not JSON; each chat must be one whole line");
  if (!chat.contains("messages") || !chat["messages"].is_array()) {
    fail(R"(expected {{"messages": [{{"role": "user", "content": "..."}}, ...]}})");
  }
  std::vector<Message> messages;
  for (const auto& entry : chat["messages"]) messages.push_back(message_of(entry));
  while (!messages.empty() && messages.back().role != "assistant") messages.pop_back();
  if (messages.empty()) fail("the chat has no reply from the assistant to learn");
  return messages;
}

}  // namespace

std::vector<Chat> parse_chats(std::string_view text, const std::filesystem::path& file) {
  std::vector<Chat> chats;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \t") == line.npos) continue;
    const std::string source = fmt::format("{}, line {}", file.string(), number);
    chats.push_back({source, in_context(source, [&] { return messages_of(line); })});
  }
  return chats;
}

}  // namespace shoal::gpt
