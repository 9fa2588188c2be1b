#include "speech/text/sentence_endings.h"

#include "speech/english/english.h"
#include "speech/text/foreign.h"

namespace shoal::speech {
namespace {

/// Whether a label such as "no." or "fig." is the plain word here, which no number continues.
bool is_plain_word(std::string_view previous, std::string_view stem) {
  static const Regex numbered(
      R"((?i).*\d,?|room|item|serial|page|order|ref\.?|model|part|flight|case|invoice|account|phone|)"
      "tel\\.?|patent|issue|symphony|sonata|concerto|rule|question|policy|bus|house|lot|ticket|at|"
      "ranked");
  static const Regex determiner("(?i)an?|one|the|this|that|my|your|his|her|very|plan|vitamin");
  if (stem == "no") return !numbered.matches(previous);
  return (stem == "fig" || stem == "sec" || stem == "apt" || stem == "c") &&
         determiner.matches(previous);
}

Ending ending_of_english(std::string_view previous, std::string_view stem) {
  static const Regex joining(R"((?i)mrs?|ms|messrs|prof|e\.g|i\.e|vs?|cf|viz|approx)");
  static const Regex initials(R"((?!I)\p{Lu}|(?:\p{L}{1,2}\.)+\p{L})");
  static const Regex time(R"((?i)(?:.*\d)?[ap]\.m)");
  // After these, a single letter is no initial.
  static const Regex labelled(
      "(?i)chapter|book|part|act|scene|canto|volume|adventure|stave|appendix|vitamin|plan|type|"
      "war");
  if (is_plain_word(previous, stem) || (stem.size() == 1 && labelled.matches(previous))) {
    return Ending::always;
  }
  if (time.matches(stem)) return Ending::before_no_date;
  if (joining.matches(stem)) return Ending::never;
  if (is_title(stem) || initials.matches(stem)) return Ending::before_opener;
  return is_abbreviation(stem) ? Ending::before_capital : Ending::always;
}

Ending ending_of_other(std::string_view previous, std::string_view stem,
                       std::string_view language) {
  const std::string written = std::string(stem) + '.';
  for (const std::string& whole : {std::string(previous) + written, written}) {
    if (const Abbreviation* known = find_abbreviation(language, whole)) {
      return known->may_end ? Ending::before_capital : Ending::never;
    }
  }
  // The start of one that is written in parts, as "z. B." is.
  static const Regex first_part(R"(\p{Ll}|EE)");
  if (first_part.matches(stem) && (stem == "EE" || base_language(language) == "de")) {
    return Ending::never;
  }
  // Many languages write an ordinal as "3.".
  static const Regex joining(
      R"(\d{1,2}|\p{Lu}|(?:\p{L}{1,2}\.)+\p{L}|Dr|Dra|Prof|Sr|Sra|Sig|Mme|Mlle|Hr|Fr|St|Nr|bzw|ca)");
  static const Regex short_word(R"(\p{L}{1,4})");
  if (joining.matches(stem)) return Ending::never;
  return short_word.matches(stem) ? Ending::before_capital : Ending::always;
}

}  // namespace

Ending ending_of(std::string_view previous, std::string_view token, std::string_view language) {
  static const Regex ending(R"(["'(\[¿¡]*+(.*?)(\p{Sentence_Terminal}++)(["')\]]*+)$)");
  const std::optional<Match> match = ending.match_at(token);
  if (!match) return Ending::never;
  const std::string_view stem = (*match)[1];
  const std::string_view marks = (*match)[2];
  if (marks.starts_with("..") || !(*match)[3].empty()) return Ending::before_capital;
  if (marks != ".") return Ending::always;
  return base_language(language) == "en" ? ending_of_english(previous, stem)
                                         : ending_of_other(previous, stem, language);
}

bool starts_sentence(Ending ending, std::string_view next) {
  static const Regex capital(R"(["'(\[¿¡]*+(?!\p{Ll})\p{L})");
  static const Regex opener(
      R"(["'(]*(?:The|This|That|These|There|Then|They|Their|It|He|She|We|You|His|Her|Our|My|An|In|)"
      R"(On|At|If|But|And|So|When|What|Why|How|However|After|Please|[AI](?!\.))\b)");
  static const Regex date(
      R"(\w+day\b|\p{Lu}{2}|Eastern|Central|Pacific|Jan|Feb|Mar|Apr|May|Ju[nl]|)"
      "Aug|Sep|Oct|Nov|Dec");
  if (ending == Ending::before_no_date) return capital.match_at(next) && !date.match_at(next);
  if (ending == Ending::before_capital) return capital.match_at(next).has_value();
  return ending == Ending::before_opener && opener.match_at(next).has_value();
}

}  // namespace shoal::speech
