#include "lm/train/corpus.h"

#include <algorithm>

#include "base/error.h"
#include "lm/tokenizer/unicode.h"
#include "platform/files.h"
#include "text/encoding.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;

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

void require_within_limit(std::uintmax_t bytes) {
  if (bytes <= most_corpus_bytes) return;
  unsupported("the files hold {} bytes, and the limit for training is 1 GiB", bytes);
}

}  // namespace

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

Corpus read_corpus(const std::vector<fs::path>& files) {
  Corpus corpus;
  corpus.is_of_chats = std::ranges::any_of(files, holds_chats);
  if (corpus.is_of_chats && !std::ranges::all_of(files, holds_chats)) {
    fail("a run trains on text files or on JSON Lines chats, not on both");
  }
  std::uintmax_t bytes = 0;
  for (const fs::path& file : files) bytes += fs::is_regular_file(file) ? fs::file_size(file) : 0;
  require_within_limit(bytes);

  for (const fs::path& file : files) {
    std::string text = read_text(file);
    if (!fs::is_regular_file(file)) require_within_limit(bytes += text.size());
    if (corpus.is_of_chats) {
      std::ranges::move(parse_chats(text, file), std::back_inserter(corpus.chats));
    } else {
      corpus.documents.push_back({file.string(), std::move(text)});
    }
  }
  return corpus;
}

}  // namespace shoal::gpt
