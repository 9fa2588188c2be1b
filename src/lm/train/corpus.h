#pragma once

// The user's files, as text.

#include <shoal/gpt.h>
#include <filesystem>
#include <string>
#include <vector>

namespace shoal::gpt {

/// A stretch of a document. In a chat, only replies are learnt.
struct Passage {
  std::string text;
  bool learnt = true;
};

struct Document {
  std::string source;  ///< its file, and a chat's line
  std::vector<Passage> passages;
};

struct Corpus {
  bool chats = false;
  std::vector<Document> documents;

  [[nodiscard]] std::vector<std::string_view> texts() const;
};

inline constexpr std::uintmax_t most_corpus_bytes = std::uintmax_t{1} << 30U;

/// A document for each text file, or for each line of JSON Lines files.
Corpus read_corpus(const std::vector<std::filesystem::path>& files);

}  // namespace shoal::gpt
