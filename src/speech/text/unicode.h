#pragma once

// What the front end needs of ICU, on UTF-8.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::speech {

std::u32string to_utf32(std::string_view text);
std::string to_utf8(std::u32string_view text);

/// Decodes the character at `at` and steps past it. Nothing, if the bytes there are not UTF-8.
std::optional<char32_t> next_character(std::string_view text, std::size_t& at);

bool is_space(char32_t character);
bool is_alphanumeric(char32_t character);

std::string fold_case(std::string_view text);

/// Ligatures, wide and styled letters become plain ones, and accents join their letters.
std::string plain_forms(std::string_view text);

/// Accents become characters of their own.
std::u32string decompose(std::u32string_view text);

/// The whole match, then each group. One that took no part is empty.
using Match = std::vector<std::string_view>;

/// In ICU's syntax. Threads may share one.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  /// The match that starts at `at`. Look-behind sees the text before it.
  [[nodiscard]] std::optional<Match> match_at(std::string_view text, std::size_t at = 0) const;
  [[nodiscard]] bool matches(std::string_view whole) const;
  [[nodiscard]] bool is_in(std::string_view text) const;
  /// `$1` in the replacement is the first group.
  [[nodiscard]] std::string replace(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  class Search;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace shoal::speech
