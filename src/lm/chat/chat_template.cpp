#include "lm/chat/chat_template.h"

#include <ctime>

#include "base/error.h"
#include "lm/chat/jinja.h"
#include "lm/tokenizer/unicode.h"
#include "text/replace.h"

namespace shoal::gpt {
namespace {

/// What `render_plain` writes, for other programs to read.
std::string plain_source(bool opens) {
  return std::string(opens ? "{{ bos_token }}" : "") +
         R"({% for message in messages %}{{ message.role | capitalize + ':\n' + message.content }})"
         R"({{ eos_token if message.role == 'assistant' else '\n' }}{% endfor %})"
         R"({{ 'Assistant:\n' if add_generation_prompt }})";
}

std::string render_plain(std::span<const Message> messages, std::string_view end) {
  std::string text;
  for (const auto& [role, content] : messages) {
    const char* speaker = role == "user" ? "User" : role == "system" ? "System" : "Assistant";
    text += fmt::format("{}:\n{}{}", speaker, content, role == "assistant" ? end : "\n");
  }
  return text;
}

#ifdef SHOAL_HAS_JINJA

/// transformers adds a block that marks the assistant's text, and changes nothing in it.
std::string without_generation_blocks(std::string source) {
  for (const char* start : {"{% ", "{%- ", "{%", "{%-"}) {
    for (const char* end : {" %}", " -%}", "%}", "-%}"}) {
      const auto tag = [&](const char* name) { return std::string(start) + name + end; };
      source = replace_all(source, tag("generation"), tag("if true"));
      source = replace_all(source, tag("endgeneration"), tag("endif"));
    }
  }
  return source;
}

std::size_t format_local_time(const char* format, char* text, std::size_t capacity) {
  const std::time_t now = std::time(nullptr);
  std::tm local = {};
  localtime_r(&now, &local);
  return std::strftime(text, capacity, format, &local);
}

std::string render_jinja(const std::string& source, const NamedTokens& tokens,
                         std::span<const Message> messages, bool add_generation_prompt) {
  const auto view = [](const std::string& text) {
    return ShoalJinjaText{text.data(), text.size()};
  };
  const auto pairs_of = [&](const auto& entries) {
    std::vector<ShoalJinjaPair> pairs;
    for (const auto& [name, value] : entries) pairs.push_back({view(name), view(value)});
    return pairs;
  };
  const std::vector<ShoalJinjaPair> turns = pairs_of(messages);
  const std::vector<ShoalJinjaPair> variables = pairs_of(tokens);
  const bool has_blocks = source.find("endgeneration") != source.npos;
  const std::string program = has_blocks ? without_generation_blocks(source) : source;
  const ShoalJinjaRequest request{view(program),
                                  {turns.data(), turns.size()},
                                  {variables.data(), variables.size()},
                                  add_generation_prompt,
                                  format_local_time};
  ShoalJinjaText output = {};
  const bool succeeded = shoal_jinja_render(&request, &output);
  const std::unique_ptr<const ShoalJinjaText, decltype(&shoal_jinja_free)> owner(&output,
                                                                                 shoal_jinja_free);
  std::string text(output.data, output.size);
  if (!succeeded) fail("the model's chat template stopped: {}", text);
  return text;
}

#else

std::string render_jinja(const std::string&, const NamedTokens&, std::span<const Message>, bool) {
  unsupported(
      "this build of Shoal cannot apply a model's chat template; build it again with Rust "
      "installed, or give the prompt as raw text");
}

#endif

}  // namespace

// Jinja reads every kind of line end in a template as "\n".
ChatTemplate::ChatTemplate(std::string_view source, NamedTokens tokens)
    : source_(replace_all(replace_all(source, "\r\n", "\n"), "\r", "\n")),
      tokens_(std::move(tokens)) {}

ChatTemplate ChatTemplate::plain(std::string_view end, std::string_view opening) {
  return {plain_source(!opening.empty()),
          {{"bos_token", std::string(opening)}, {"eos_token", std::string(end)}}};
}

bool ChatTemplate::is_plain() const {
  return source_ == plain_source(false) || source_ == plain_source(true);
}

std::string ChatTemplate::render(std::span<const Message> messages,
                                 bool add_generation_prompt) const {
  for (const auto& [role, content] : messages) {
    check_role(role);
    if (const std::size_t valid = valid_length(content); valid < content.size()) {
      fail("the text is not UTF-8 at byte {}", valid + 1);
    }
  }
  if (!is_plain()) return render_jinja(source_, tokens_, messages, add_generation_prompt);
  const auto token = [&](const char* name) {
    return tokens_.contains(name) ? tokens_.at(name) : "";
  };
  return (source_ == plain_source(true) ? token("bos_token") : "") +
         render_plain(messages, token("eos_token")) + (add_generation_prompt ? "Assistant:\n" : "");
}

void check_role(std::string_view role) {
  if (role == "system" || role == "user" || role == "assistant") return;
  fail("the role \"{}\" is not system, user or assistant", role);
}

}  // namespace shoal::gpt
