#include "speech/text/markup.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {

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
      // A link's target, a footnote's mark, an image's mark, code, and struck-out text.
      {Regex(R"(\]\((?:[^()]|\([^()]*\))*\)?|\[\^\w+\]:?|!(?=\[)|`|~~)"), ""},
      {Regex(R"((?i)</?(?:[biup]|br|em|strong|code|kbd|su[bp]|div|span|li|[ou]l|h\d)/?>|&nbsp;)"),
       " "},
      {Regex(R"(^<(?=\w+(?:://|@))(\S+)>)"), "$1"},
      {Regex("&amp;"), "&"},
      {Regex(R"(\\(?=[\p{P}\p{S}]))"), ""},
      // Emphasis, but not the signs in 2*3 and snake_case.
      {Regex(R"((?<![\p{L}\p{N}*_])[*_]++(?=.)|(?<=.)[*_]++(?![\p{L}\p{N}]))"), ""},
  });
  std::string text = plain_forms(token);
  for (const auto& [pattern, replacement] : rewrites) text = pattern.replace(text, replacement);
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace shoal::speech
