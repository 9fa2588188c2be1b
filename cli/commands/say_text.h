#pragma once

#include <shoal/speech.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace shoal::cli {

/// The text to say: an argument, a file, or standard input.
class TextSource {
 public:
  static TextSource of_text(std::string text);
  /// "-" is standard input.
  static TextSource of_file(const std::string& path);

  /// In bytes; 0 if it is not known.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Gives the text as UTF-8, in pieces, as they come.
  void read(const speech::TextSink& take) const;

  /// Throws now for text that would fail after a download or a long job, if it can be read twice.
  void check(const speech::Options& options) const;

 private:
  std::string text_;
  std::string path_;
  std::int64_t size_ = 0;
  bool repeatable_ = true;
};

}  // namespace shoal::cli
