#include "speech/text/sentences.h"

#include <algorithm>
#include <utility>

#include "speech/english/english.h"
#include "speech/text/markup.h"
#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

constexpr std::size_t max_sentence_bytes = 1000;

/// Whether a sentence ends after a token, which may depend on the next one.
enum class Ending : std::uint8_t { never, before_opener, before_no_date, before_capital, always };

Ending ending_of_english(std::string_view stem) {
  static const Regex joining(R"((?i)mrs?|ms|messrs|prof|e\.g|i\.e|vs?|cf|viz|approx)");
  static const Regex initials(R"((?!I)\p{Lu}|(?:\p{L}{1,2}\.)+\p{L})");
  static const Regex time(R"((?i)(?:.*\d)?[ap]\.m)");
  if (time.matches(stem)) return Ending::before_no_date;
  if (joining.matches(stem)) return Ending::never;
  if (is_title(stem) || initials.matches(stem)) return Ending::before_opener;
  return is_abbreviation(stem) ? Ending::before_capital : Ending::always;
}

Ending ending_of_other(std::string_view stem) {
  // Many languages write an ordinal as "3.".
  static const Regex joining(
      R"(\d{1,2}|\p{Lu}|(?:\p{L}{1,2}\.)+\p{L}|Dr|Dra|Prof|Sr|Sra|Sig|Mme|Mlle|Hr|Fr|St|Nr|bzw|ca)");
  static const Regex short_word(R"(\p{L}{1,4})");
  if (joining.matches(stem)) return Ending::never;
  return short_word.matches(stem) ? Ending::before_capital : Ending::always;
}

Ending ending_of(std::string_view plain, bool english) {
  static const Regex ending(R"(["'(\[¿¡]*+(.*?)(\p{Sentence_Terminal}++)(["')\]]*+)$)");
  const std::optional<Match> match = ending.match_at(plain);
  if (!match) return Ending::never;
  const std::string_view stem = (*match)[1];
  const std::string_view marks = (*match)[2];
  if (marks.starts_with("..") || !(*match)[3].empty()) return Ending::before_capital;
  if (marks != ".") return Ending::always;
  return english ? ending_of_english(stem) : ending_of_other(stem);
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

}  // namespace

SentenceSplitter::SentenceSplitter(bool english)
    : english_(english), scanner_(std::bind_front(&SentenceSplitter::add, this)) {}

void SentenceSplitter::finish() {
  scanner_.finish();
  end_sentence();
}

std::optional<Sentence> SentenceSplitter::take() {
  if (complete_.empty()) return std::nullopt;
  Sentence sentence = std::move(complete_.front());
  complete_.pop_front();
  return sentence;
}

void SentenceSplitter::add(Token token) {
  blank_ = false;
  if (token.gap >= Gap::line) {
    if (std::exchange(line_stands_alone_, false) || token.gap == Gap::paragraph) end_sentence();
    before_text_ = true;
  }
  if (token.gap == Gap::paragraph) {
    open_.starts_paragraph = true;
    in_numbered_list_ = false;
  }
  if (before_text_ && read_line_mark(token)) return;
  before_text_ = false;

  std::string plain = strip_markup(token.text);
  if (!open_.parts.empty() &&
      starts_sentence(ending_of(open_.parts.back().plain, english_), plain)) {
    end_sentence();
  }
  const Ending ending = ending_of(plain, english_);
  open_bytes_ += token.text.size() + 1;
  open_.parts.push_back({std::move(token), std::move(plain)});
  if (ending == Ending::always) end_sentence();
  if (open_bytes_ > max_sentence_bytes && open_.parts.size() > 1) cut_long_sentence();
}

bool SentenceSplitter::read_line_mark(const Token& token) {
  static const Regex silent(R"(>+|\[[xX]\])");
  static const Regex heading("#{1,6}");
  static const Regex divider(R"([-*+•◦‣▪]|[-=*_]{3,}|(?:`{3,}|~{3,})[\w+-]*)");
  static const Regex number(R"(\d{1,3}[.)])");
  const std::string& text = token.text;
  if (silent.matches(text)) return true;
  if (heading.matches(text) || text.starts_with('|')) {
    end_sentence();
    line_stands_alone_ = true;
    return text.starts_with('#');
  }
  if (divider.matches(text)) {
    end_sentence();
    return true;
  }
  if (!number.matches(text) || (!english_ && text.ends_with('.'))) return false;
  // A wrapped line may start with the number that ends a sentence.
  const std::string digits = text.substr(0, text.size() - 1);
  if (!open_.parts.empty() && !in_numbered_list_ && digits != "1") return false;
  end_sentence();
  in_numbered_list_ = true;
  before_text_ = false;
  open_.parts.push_back({token, digits + ","});
  return true;
}

void SentenceSplitter::end_sentence() {
  if (!open_.parts.empty()) complete_.push_back(std::exchange(open_, {}));
  open_bytes_ = 0;
}

void SentenceSplitter::cut_long_sentence() {
  static const Regex pause("[,;:—、]$");
  static const Regex word(R"(\p{Ll}+)");
  auto& parts = open_.parts;
  // After a mark, else between two plain words: a date or an amount must stay in one piece.
  // The newest token always stays, since the text may end with it.
  const auto latest = parts.rbegin() + 1;
  const auto earliest = latest + std::ssize(parts) / 2;
  auto last = std::find_if(latest, earliest, [](const Sentence::Part& part) {
    return pause.is_in(part.plain) && part.plain.find_first_of("0123456789") == std::string::npos;
  });
  if (last == earliest) {
    last = std::adjacent_find(latest, earliest, [](const auto& after, const auto& before) {
      return word.matches(after.plain) && word.matches(before.plain);
    });
    last = last == earliest ? latest : last + 1;
  }
  std::vector<Sentence::Part> rest(last.base(), parts.end());
  parts.erase(last.base(), parts.end());
  open_.goes_on = true;
  end_sentence();
  for (const Sentence::Part& part : rest) open_bytes_ += part.token.text.size() + 1;
  open_.parts = std::move(rest);
}

}  // namespace shoal::speech
