#pragma once

// The user's files, as text.

#include <shoal/gpt.h>
#include <filesystem>
#include <string>
#include <vector>

#include "lm/chat/chat_file.h"

namespace shoal::gpt {

struct Document {
  std::string source;  ///< its file
  std::string text;
};

/// It has documents or chats, never both.
struct Corpus {
  std::vector<Document> documents;
  std::vector<Chat> chats;
  bool is_of_chats = false;
};

inline constexpr std::uintmax_t most_corpus_bytes = std::uintmax_t{1} << 30U;

/// A document for each text file, or a chat for each line of JSON Lines files.
Corpus read_corpus(const std::vector<std::filesystem::path>& files);

}  // namespace shoal::gpt
