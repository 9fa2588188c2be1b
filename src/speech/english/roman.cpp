// A Roman numeral is read as a number only where little else fits. Elsewhere it is spelt out, or
// espeak-ng would say "Roman four".

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "speech/english/english.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

std::int64_t roman_value(std::string_view numeral) {
  constexpr std::array values = {1, 5, 10, 50, 100, 500, 1000};
  std::int64_t total = 0;
  std::int64_t largest = 0;
  for (const unsigned char letter : std::views::reverse(numeral)) {
    const std::int64_t value =
        values.at(std::string_view("IVXLCDM").find(char(std::toupper(letter))));
    total += value < largest ? -value : value;
    largest = std::max(largest, value);
  }
  return total;
}

std::string as_number(const Match& match) {
  const std::int64_t value = roman_value(match[1]);
  return value > 1000 ? year(value) : cardinal(value);
}

}  // namespace

Rules roman_rules() {
  const std::string digits = "(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})";
  const std::string start = R"((?<![\p{L}\p{N}']))";
  const std::string end = R"(\b(?!-\p{Ll}|'(?!s\b)))";
  const std::string small = start + "(?=[IVX])(X{0,3}(?:IX|IV|V?I{0,3}))" + end;
  const std::string any = start + "(?=[IVXLCDM])(M{0,3}(?:CM|CD|D?C{0,3})" + digits + ")" + end;
  const std::string lower = start + "(?=[ivx])(x{0,3}(?:ix|iv|v?i{0,3}))" + end;
  const std::string ruler =
      R"((?i)\b(?:Henry|Edward|George|Charles|James|William|Richard|Elizabeth|Louis|Philip|Napoleon|)"
      "Paul|Pius|Benedict|Leo|Gregory|Clement|Innocent|Urban|Alexander|Frederick|Ferdinand|Francis|"
      R"(Nicholas|Peter|Catherine|Ivan|Ramesses|Wilhelm|Otto|(?:King|Queen|Pope|Emperor|Tsar) \w+) $)";
  const std::string headings =
      "War|Chapter|Part|Book|Volume|Vol\\.|Act|Scene|Canto|Stave|Letter|Adventure|Section|Article|"
      "Phase|Type|Stage|Class|Grade|Level|Title|Table|Plate|Figure|Episode|Psalm|Sonnet|Lesson|"
      "Bowl";
  const std::string any_heading = R"((?i)\b(?:)" + headings + ") $";
  // The pronoun is followed by a verb, and a heading's number by a mark or a title.
  const std::string not_pronoun =
      R"((?!I\b(?! ?[,.;:)—–-]| $| (?:of|and|to|is|in|was|has|[A-Z]\w*)\b)))";
  // In "Part C" or "Type L", a letter is as likely as a numeral.
  const std::string no_label = R"((?![LCDM]\b|(?:CD|DC|MD|MM|MC|MIX|DIV)\b))";
  return {
      Rule(R"((?!I\b(?!'s| ?[,.;]| was| of| $)))" + small + "('s)?",
           [](const Match& m) { return fmt::format("the {}{}", ordinal(roman_value(m[1])), m[2]); })
          .after(ruler),
      Rule(any, as_number).after(R"(\b(?:CHAPTER|CANTO|Canto|World War) $)"),
      Rule("(?!I\\b)" + any, as_number).after(R"(\bChapter $)"),
      Rule(not_pronoun + no_label + any, as_number).after(R"((?=\p{Lu}))" + any_heading),
      Rule(R"((?!I\b(?! ?[,.;:)]| $)))" + no_label + any, as_number).after(any_heading),
      Rule("(?!i\\b(?![,.;:)]))" + lower, as_number).after(any_heading),
      // A chapter's or an item's number with no word before it.
      Rule(no_label + any + R"((?=[.)] (?:$|\p{Lu}{2})|\)| $))", as_number).after(R"(^\(?$)"),
      Rule("(?!x)" + lower + R"((?=\)))", as_number).after(R"((?:^| )\($|^$)"),
      // A sequel, or an heir.
      Rule("(?=IV)" + small + R"((?! (?:drip|line|fluid|bag|therapy|dose)))", as_number)
          .after(R"(\b(?!(?:An?|The|His|Her|My|Your|No|Give|Start|By|For|With)\b)\p{Lu}\p{Ll}+ $)"),
      {R"((?=[IVXL]{2}|\w{5})(?!(?:IV|LI|LV|LX|XL|XXX?|LIV)\b))" + any, as_number},
      {R"((?=ii|vii|ix|x[ivx]{2}(?<!xxx)|xv))" + lower, as_number},
      {start + R"(((?:IV|XXX?|iv|vi|xi|xxx?))\b)", spaced_capitals},
  };
}

}  // namespace shoal::speech
