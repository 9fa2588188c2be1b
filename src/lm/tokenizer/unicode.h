#pragma once

// What the tokenisers need of Unicode, on UTF-8.

#include <string>
#include <string_view>

namespace shoal::gpt {

/// How many bytes at the start of `text` are UTF-8.
std::size_t valid_length(std::string_view text);

/// The length of the first word, as GPT-2 splits text before it merges bytes: an English
/// contraction; letters, digits or other marks, after at most one space; or white space.
std::size_t word_length(std::string_view text);

/// Without the characters that Unicode calls white space.
std::string_view trim_start(std::string_view text);
std::string_view trim_end(std::string_view text);

struct NormalForm {
  bool composed;    ///< the C of NFC, or else D
  bool compatible;  ///< the K of NFKC
};
std::string normal_form(std::string_view text, NormalForm form);

/// Turns bytes that come in pieces into whole characters, with U+FFFD for what is not UTF-8.
class Utf8Stream {
 public:
  /// Holds back the start of a character until its end comes.
  std::string write(std::string_view bytes);
  std::string finish();

 private:
  std::string take(std::size_t length);

  std::string held_;
};

}  // namespace shoal::gpt
