#include "speech/text/sentences.h"

#include <algorithm>
#include <utility>

#include "speech/text/foreign.h"
#include "speech/text/markup.h"
#include "speech/text/regex.h"
#include "speech/text/typesetting.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

constexpr std::size_t max_sentence_bytes = 1000;

}  // namespace

SentenceSplitter::SentenceSplitter(std::string_view language)
    : language_(language), words_(std::bind_front(&SentenceSplitter::add, this)) {}

void SentenceSplitter::finish() {
  words_.finish();
  end_sentence();
}

std::optional<Sentence> SentenceSplitter::take() {
  if (complete_.empty()) return std::nullopt;
  Sentence sentence = std::move(complete_.front());
  complete_.pop_front();
  return sentence;
}

void SentenceSplitter::add(Token token) {
  if (token.starts_block) end_sentence();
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

  std::string plain = strip_markup(without_footnote_marks(token.text));
  if (!open_.parts.empty() && starts_sentence(ending_, plain)) end_sentence();
  ending_ = ending_of(open_.parts.empty() ? "" : open_.parts.back().plain, plain, language_);
  open_bytes_ += token.text.size() + 1;
  open_.parts.push_back({std::move(token), std::move(plain)});
  if (ending_ == Ending::always) end_sentence();
  if (open_bytes_ > max_sentence_bytes && open_.parts.size() > 1) cut_long_sentence();
}

bool SentenceSplitter::read_line_mark(const Token& token) {
  static const Regex divider(R"([-*+•◦‣▪]|[-=*_]{3,})");
  static const Regex number(R"(\d{1,3}[.)])");
  const std::string& text = token.text;
  if (text.starts_with('|')) {  // a table that the parser did not take for one
    end_sentence();
    line_stands_alone_ = true;
    return false;
  }
  if (divider.matches(text)) {
    end_sentence();
    return true;
  }
  if (!number.matches(text) || (base_language(language_) != "en" && text.ends_with('.')))
    return false;
  // A wrapped line may start with the number that ends a sentence.
  const std::string digits = text.substr(0, text.size() - 1);
  if (!open_.parts.empty() && !in_numbered_list_ && digits != "1") return false;
  end_sentence();
  in_numbered_list_ = true;
  before_text_ = false;
  open_.parts.push_back({token, digits + ","});
  ending_ = Ending::never;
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
