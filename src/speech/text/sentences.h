#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "speech/documents/markdown_stream.h"
#include "speech/text/sentence_endings.h"

namespace shoal::speech {

struct Sentence {
  struct Part {
    Token token;
    std::string plain;  ///< without markup
  };
  std::vector<Part> parts;
  bool starts_paragraph = false;
  bool goes_on = false;  ///< it was cut for its length
};

/// Gathers text into sentences of a bounded length. Lines are joined, except where Markdown makes a
/// heading, a list or a table of them.
class SentenceSplitter {
 public:
  explicit SentenceSplitter(std::string_view language);
  SentenceSplitter(const SentenceSplitter&) = delete;
  SentenceSplitter& operator=(const SentenceSplitter&) = delete;

  void write(std::string_view bytes) { words_.write(bytes); }
  void finish();

  /// The oldest of the sentences that are complete.
  std::optional<Sentence> take();

  /// Whether there has been nothing but spaces.
  [[nodiscard]] bool is_blank() const { return words_.is_blank(); }

 private:
  void add(Token token);
  /// Acts on a token before a line's text, and returns whether it was a list's mark.
  bool read_line_mark(const Token& token);
  void end_sentence();
  void cut_long_sentence();

  std::string language_;
  MarkdownStream words_;
  Sentence open_;
  std::size_t open_bytes_ = 0;
  Ending ending_ = Ending::never;  // of its last part
  std::deque<Sentence> complete_;
  bool before_text_ = true;  // of this line
  bool line_stands_alone_ = false;
  bool in_numbered_list_ = false;
};

}  // namespace shoal::speech
