#pragma once

#include <shoal/speech.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "speech/documents/book.h"

namespace shoal::cli {

/// The text to say: an argument, a file, or standard input.
class TextSource {
 public:
  static TextSource of_text(std::string text);
  /// Text, Markdown, HTML, EPUB or PDF. "-" is standard input, which is text or Markdown.
  static TextSource of_file(const std::string& path,
                            const std::function<std::string()>& read_as_pdf);

  /// Whether it can be read twice, as a pipe cannot.
  [[nodiscard]] bool is_repeatable() const { return repeatable_; }
  /// Whether it was taken out of a document, so that a place in it is none in the file.
  [[nodiscard]] bool is_extracted() const { return is_extracted_; }

  /// Words before the first are a chapter too. A pipe has none, and nor has a text past 16 MiB.
  [[nodiscard]] std::vector<speech::Chapter> chapters() const;

  /// In bytes; 0 if it is not known.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Gives the text as UTF-8, in pieces, as they come.
  void read(const speech::TextSink& take) const;

  /// Throws now for text that would fail after a download or a long job, if it can be read twice.
  void check(const speech::Options& options) const;

 private:
  static TextSource of_book(speech::Book book);

  std::string text_;
  std::string path_;
  std::int64_t size_ = 0;
  bool repeatable_ = true;
  bool is_extracted_ = false;
  std::vector<speech::Chapter> chapters_;
};

}  // namespace shoal::cli
