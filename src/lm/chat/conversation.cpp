#include "lm/chat/conversation.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/error_kinds.h"
#include "lm/chat/context_exceeded.h"
#include "text/utf8.h"

namespace shoal::gpt {
namespace {

/// Messages whose special tokens are broken by a mark. The mark passes through the template, which
/// may trim or move the text, and the tokeniser removes it after it has found the template's own.
struct EscapedChat {
  EscapedChat(const TextFormat& format, std::span<const Message> originals) : format(format) {
    if (!format.chat_template) fail("the model has no chat template; it only continues text");
    if (originals.empty()) fail("a chat needs at least one message");
    constexpr char32_t private_use = 0xF0000;
    std::unordered_set<char32_t> taken;
    for (const Message& message : originals) {
      for (const char32_t code : to_utf32(message.content)) {
        if (code >= private_use) taken.insert(code);
      }
    }
    char32_t unused = private_use;
    while (taken.contains(unused)) ++unused;
    if (!is_scalar_value(unused)) fail("the chat holds every private-use character");
    mark = to_utf8({&unused, 1});
    for (const auto& [role, content] : originals) {
      messages.push_back({role, format.tokenizer.escape(content, mark)});
    }
  }

  [[nodiscard]] std::string render(std::span<const Message> some, bool ends_in_heading) const {
    return format.chat_template->render(some, ends_in_heading);
  }

  [[nodiscard]] Tokens encode(std::string_view text) const {
    Tokens tokens;
    format.tokenizer.encode(text, tokens, mark);
    return tokens;
  }

  const TextFormat& format;
  std::string mark;
  std::vector<Message> messages;
};

/// Without the messages before `first`, except the system's.
ChatPrompt prompt_from(const EscapedChat& chat, std::size_t first) {
  std::vector<Message> kept;
  for (std::size_t index = 0; const Message& message : chat.messages) {
    if (index++ >= first || message.role == "system") kept.push_back(message);
  }
  return {chat.encode(chat.render(kept, true)), std::ssize(chat.messages) - std::ssize(kept)};
}

template <class Range>
std::size_t common_length(const Range& left, const Range& right) {
  return std::ranges::mismatch(left, right).in1 - left.begin();
}

/// Where the reply `index` lies in `text`, the whole chat. It is what changes with the reply's
/// text, since a template may write a turn differently once others follow it.
std::pair<std::size_t, std::size_t> place_of_reply(const EscapedChat& chat, std::string_view text,
                                                   std::size_t index) {
  std::vector<Message> others = chat.messages;
  const std::string stand_in = chat.mark + chat.mark;
  others[index].content = stand_in;
  const std::string changed = chat.render(others, false);
  const std::size_t place = changed.find(stand_in);
  if (place == changed.npos) fail("the model's chat template leaves out the assistant's reply");
  const std::string_view before = std::string_view(changed).substr(0, place);
  const std::string_view after =
      std::string_view(changed).substr(changed.rfind(stand_in) + stand_in.size());
  std::size_t start = common_length(text, before);
  const std::size_t end = text.size() - common_length(text.substr(start) | std::views::reverse,
                                                      after | std::views::reverse);
  // The model also writes whatever lies between its prompt and the reply, such as "<think>".
  if (index > 0) {
    const std::string prompt = chat.render(std::span(chat.messages).first(index), true);
    if (text.starts_with(prompt)) start = std::min(start, prompt.size());
  }
  return {valid_length(text.substr(0, start)), valid_length(text.substr(0, end))};
}

}  // namespace

ChatPrompt chat_prompt(const TextFormat& format, std::span<const Message> messages,
                       std::int64_t context, std::int64_t reserve) {
  const EscapedChat chat(format, messages);
  const std::int64_t room =
      context - std::clamp<std::int64_t>(reserve, 1, std::max<std::int64_t>(context / 2, 1));
  ChatPrompt prompt = prompt_from(chat, 0);
  if (std::ssize(prompt.tokens) <= room) return prompt;

  // Templates expect a conversation to start with the user.
  std::vector<std::size_t> turns;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    if (messages[index].role == "user") turns.push_back(index);
  }
  if (!turns.empty()) {
    prompt =
        prompt_from(chat, *std::partition_point(turns.begin(), turns.end() - 1, [&](auto first) {
                      return std::ssize(prompt_from(chat, first).tokens) > room;
                    }));
  }
  // Shoal's own models learn long chats in parts, and so can reply to the end of one.
  if (std::ssize(prompt.tokens) >= context && !format.chat_template->is_plain()) {
    fail_as<ContextExceeded>(
        "the last message, with any system message, takes {} tokens, and the model's context is {}",
        prompt.tokens.size(), context);
  }
  return prompt;
}

ChatExample chat_example(const TextFormat& format, std::span<const Message> messages) {
  const EscapedChat chat(format, messages);
  const std::string whole = chat.render(chat.messages, false);
  const std::string_view text = whole;
  ChatExample example{.tokens = chat.encode(text), .learnt = {}};
  example.learnt.resize(example.tokens.size());
  // A token that spans a reply's start counts as the reply's: "▁Hello" after "[/INST]".
  const auto tokens_before = [&](std::size_t place) {
    return common_length(example.tokens, chat.encode(text.substr(0, place)));
  };
  for (std::size_t index = 0; index < messages.size(); ++index) {
    if (messages[index].role != "assistant") continue;
    auto [start, end] = place_of_reply(chat, text, index);
    const std::string_view rest = trim_start(text.substr(end));
    for (const Token token : format.ends) {
      const std::string_view closing = format.tokenizer.piece(token);
      if (rest.starts_with(closing)) end = text.size() - rest.size() + closing.size();
    }
    const std::size_t last = tokens_before(end);
    for (std::size_t at = tokens_before(start); at < last; ++at) example.learnt[at] = true;
  }
  return example;
}

}  // namespace shoal::gpt
