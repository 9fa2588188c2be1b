#include "lm/train/corpus.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/context.h"
#include "lm/tokenizer/tokenizer.h"
#include "lm/tokenizer/unicode.h"
#include "platform/files.h"
#include "text/encoding.h"
#include "text/json.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view reply_heading = "Assistant:\n";

std::string turn(std::string_view speaker, std::string_view text) {
  return fmt::format("{}:\n{}\n", speaker, text);
}

std::string with_plain_line_ends(std::string text) {
  std::size_t kept = 0;
  char previous = 0;
  for (const char byte : text) {
    if (byte != '\n' || previous != '\r') text[kept++] = byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  text.resize(kept);
  return text;
}

bool holds_chats(const fs::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
}

std::string text_field(const Json& message, const char* key) {
  if (!message.contains(key) || !message[key].is_string()) {
    fail("each message needs a \"{}\" that is a string", key);
  }
  return message[key];
}

std::vector<Passage> parse_chat(std::string_view line) {
  check_json_depth(line);
  const Json chat = Json::parse(line, nullptr, false);
  if (chat.is_discarded()) fail("it is not JSON; each chat must be one whole line");
  if (!chat.contains("messages") || !chat["messages"].is_array()) {
    fail(R"(expected {{"messages": [{{"role": "user", "content": "..."}}, ...]}})");
  }
  std::vector<Passage> passages;
  std::string asked;
  for (const Json& message : chat["messages"]) {
    const std::string role = lower_case(text_field(message, "role"));
    const std::string content = with_plain_line_ends(text_field(message, "content"));
    if (role == "assistant") {
      passages.push_back({std::exchange(asked, "").append(reply_heading), false});
      passages.push_back({content + std::string(end_of_text), true});
    } else if (role == "user" || role == "system") {
      asked += turn(role == "user" ? "User" : "System", content);
    } else {
      fail("the role \"{}\" is not system, user or assistant", role);
    }
  }
  if (passages.empty()) fail("the chat has no reply from the assistant to learn");
  return passages;
}

void add_chats(Corpus& corpus, const fs::path& file, std::string_view text) {
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \t") == line.npos) continue;
    const std::string source = fmt::format("{}, line {}", file.string(), number);
    std::vector<Passage> passages = in_context(source, [&] { return parse_chat(line); });
    corpus.documents.push_back({source, std::move(passages)});
  }
}

void require_within_limit(std::uintmax_t bytes) {
  if (bytes <= most_corpus_bytes) return;
  unsupported("the files hold {} bytes, and the limit for training is 1 GiB", bytes);
}

}  // namespace

std::string chat_prompt(std::string_view message, std::string_view system) {
  return (system.empty() ? "" : turn("System", system)) + turn("User", message) +
         std::string(reply_heading);
}

std::string read_text(const fs::path& path) {
  std::string text =
      with_plain_line_ends(read_text_file(path == "-" ? "/dev/stdin" : path, most_corpus_bytes));
  const std::size_t valid = std::min(valid_length(text), text.find('\0'));
  if (valid < text.size()) {
    fail("{}, line {}: it is not UTF-8 text; save the file as UTF-8", path.string(),
         1 + std::ranges::count(std::string_view(text).substr(0, valid), '\n'));
  }
  return text;
}

std::vector<std::string_view> Corpus::texts() const {
  std::vector<std::string_view> all;
  for (const Document& document : documents) {
    for (const Passage& passage : document.passages) all.push_back(passage.text);
  }
  return all;
}

Corpus read_corpus(const std::vector<fs::path>& files) {
  Corpus corpus;
  corpus.chats = std::ranges::any_of(files, holds_chats);
  if (corpus.chats && !std::ranges::all_of(files, holds_chats)) {
    fail("a run trains on text files or on JSON Lines chats, not on both");
  }
  std::uintmax_t bytes = 0;
  for (const fs::path& file : files) bytes += fs::is_regular_file(file) ? fs::file_size(file) : 0;
  require_within_limit(bytes);

  for (const fs::path& file : files) {
    std::string text = read_text(file);
    if (!fs::is_regular_file(file)) require_within_limit(bytes += text.size());
    if (corpus.chats) {
      add_chats(corpus, file, text);
    } else {
      corpus.documents.push_back({file.string(), {}});
      corpus.documents.back().passages.push_back({std::move(text)});
    }
  }
  return corpus;
}

}  // namespace shoal::gpt
