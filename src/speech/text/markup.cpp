#include "speech/text/markup.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {

void remove_stray_marks(Token& token) {
  // Not the signs in 2*3, 2 * 3 and snake_case.
  static const Regex marks(
      R"(\[\^\w+\]:?|^\{#[\w-]+\}$|`|~~|(?<![\p{L}\p{N}*_])[*_]++(?=.)|(?<=.)[*_]++(?![\p{L}\p{N}]))");
  if (token.text.find_first_of("^{`~*_") == std::string::npos) return;
  std::string text = marks.replace(token.text, "");
  const std::size_t start = token.text.find(text);
  if (start != text.npos && std::ssize(token.text) == token.to.byte - token.from.byte) {
    const std::int64_t before = std::ssize(to_utf32(token.text.substr(0, start)));
    token.from = {token.from.byte + static_cast<std::int64_t>(start),
                  token.from.character + before};
    token.to = {token.from.byte + std::ssize(text),
                token.from.character + std::ssize(to_utf32(text))};
  }
  token.text = std::move(text);
}

std::string strip_markup(std::string_view token) {
  if (std::ranges::all_of(token, [](unsigned char c) { return c < 0x80 && std::isalnum(c); })) {
    return std::string(token);
  }
  struct Rewrite {
    Regex pattern;
    const char* replacement;
  };
  static const std::array rewrites = std::to_array<Rewrite>({
      // The joiners stay: they belong to emoji and to Persian and Indic spelling.
      {Regex(R"((?![\x{200C}\x{200D}\x{E0020}-\x{E007F}])[\p{Cf}™®\x{FFFD}])"), ""},
      {Regex("[‘’‚‛ʼ´]"), "'"},
      {Regex("[“”„‟«»‹›「」『』]"), "\""},
      {Regex("[‐‑]"), "-"},
  });
  std::string text = plain_forms(token);
  for (const auto& [pattern, replacement] : rewrites) text = pattern.replace(text, replacement);
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace shoal::speech
