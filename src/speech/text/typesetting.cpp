#include "speech/text/typesetting.h"

#include "speech/text/regex.h"

namespace shoal::speech {

std::string without_footnote_marks(std::string token) {
  if (token.find('[') == token.npos && token.find_first_of("\xC2\xE2") == token.npos) return token;
  // Not the index in a[1] or items[0], nor the power in m².
  static const Regex marks(
      R"((?:(?:(?<=[.,;:!?"”’')])|(?<=\p{L}{4}|\d{4})(?!\[0))(?:\[(?:\d{1,3}(?:[,–-]\d{1,3})*|\*)\])++)"
      R"(|(?<=[.,;:!?"”’])(?:\[\p{L}\]|[¹²³⁰⁴-⁹])++|(?<=\p{L}{4})[¹²³⁰⁴-⁹]++|(?<=.)[†‡]++))"
      R"((?=[.,;:!?"”’')]*$))");
  return marks.replace(token, "");
}

Break break_between(std::string_view line_end, std::string_view line_start) {
  static const Regex broken(R"(\p{L}[-‐\x{AD}]$)");
  static const Regex goes_on(R"((?!(?:and|or|to|und|oder|bis|et|ou|en|of)\b(?!-))[\p{L}\p{N}])");
  if (!broken.is_in(line_end) || !goes_on.match_at(line_start)) return Break::none;
  if (line_end.ends_with("\u00AD")) return Break::syllable;
  // With no dictionary, a compound shows by a part that compounds often have. Joining the parts of
  // any other does less harm than saying half a word.
  static const Regex first_part(
      R"((?i)(?<!\p{L})(?:\p{L}|well|ill|self|half|non|all|good|bad|high|low|long|short|old|new|)"
      R"(one|two|three|four|five|first|second|third|twenty|thirty|forty|fifty|sixty|seventy|eighty|)"
      R"(ninety|full|open|real|anti|semi|cross|great)[-‐]$|\p{L}-\p{L}+[-‐]$)");
  static const Regex second_part(
      R"((?:known|looking|fashioned|based|made|like|free|room|year|old|term|time|scale|level|up|off|)"
      R"(in|on|out|day|night|morrow|bye?|hand|hearted|minded|natured|haired|eyed|sized)\b|)"
      R"(\p{L}+-\p{L}|\p{N}|\p{Lu}\p{Ll})");
  return first_part.is_in(line_end) || second_part.match_at(line_start) ? Break::compound
                                                                        : Break::syllable;
}

}  // namespace shoal::speech
