#pragma once

#include "speech/documents/runs.h"
#include "speech/text/scanner.h"

namespace shoal::speech {

/// Gives the words of Markdown as it arrives, each with its place in the source.
///
/// The parser needs a whole text. So the open paragraph is parsed again wherever a sentence may
/// have ended, and the words that are new are passed on. Those places depend on the text alone, and
/// so the result does not depend on how it was cut into pieces.
class MarkdownStream {
 public:
  explicit MarkdownStream(std::function<void(Token)> sink) : scanner_(std::move(sink)) {}

  void write(std::string_view bytes);
  void finish();

  /// Whether there has been nothing but spaces.
  [[nodiscard]] bool is_blank() const { return is_blank_; }

 private:
  void add(char32_t character, std::string_view bytes);
  void track_spans(char32_t character);
  void end_word(char32_t last);
  void end_line();
  [[nodiscard]] std::string_view line() const;
  [[nodiscard]] bool is_settled() const;
  /// Parses what is held, and drops what the rest cannot depend on.
  void pass_on(bool at_empty_line);
  void emit(const std::vector<Run>& runs);
  void emit_boundary(Boundary kind);
  /// Drops the first `count` bytes that are held, and puts `context` in their place.
  void drop(std::size_t count, std::string_view context);
  Position position_of(std::size_t offset);

  Decoder decoder_;
  Scanner scanner_;
  bool is_blank_ = true;
  bool may_be_front_matter_ = true;

  std::string held_;
  std::size_t line_start_ = 0;
  std::size_t emitted_ = 0;      // the text before this offset has been passed on
  std::size_t parsed_size_ = 0;  // at the last parse
  std::size_t cursor_ = 0;       // an offset whose position is known
  Position at_cursor_;
  Position last_end_;
  char last_byte_ = '.';

  char32_t previous_ = ' ';
  bool line_has_word_ = false;
  bool follows_row_ = false;
  int words_due_ = 0;    // how many more words should be passed on as soon as they end
  std::string closers_;  // of the links, tags and code that are open
  int words_in_span_ = 0;
};

}  // namespace shoal::speech
