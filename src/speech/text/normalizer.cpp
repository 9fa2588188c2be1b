#include "speech/text/normalizer.h"

#include <algorithm>
#include <sstream>

#include "speech/errors.h"
#include "speech/text/foreign.h"
#include "speech/text/regex.h"
#include "speech/text/typesetting.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

/// espeak-ng drops the end of a very long word.
constexpr std::size_t max_word_characters = 48;
constexpr std::size_t word_piece_characters = 16;

Rules english_rules(bool day_first) {
  Rules all;
  for (const Rules& rules : {address_rules(), calendar_rules(day_first), code_rules(),
                             quantity_rules(), roman_rules(), abbreviation_rules()}) {
    all.insert(all.end(), rules.begin(), rules.end());
  }
  return all;
}

const Rules* rules_for(std::string_view language) {
  if (!is_english(language)) return nullptr;
  if (fold_case(language).starts_with("en-us")) {
    static const Rules american = english_rules(false);
    return &american;
  }
  static const Rules british = english_rules(true);
  return &british;
}

char32_t pause_of(std::string_view text, std::size_t at) {
  static const std::vector<std::pair<Regex, char32_t>> marks = {
      {Regex(R"(\.\.\.)"), U'…'},
      {Regex("[?؟]"), U'?'},
      {Regex("!"), U'!'},
      // Any other full stop is an abbreviation's, or the sentence would have ended there.
      {Regex(R"(\p{Sentence_Terminal}(?=[^\p{L}\p{N}]*$)|\.(?=\p{Lu}\p{Ll}))"), U'.'},
      {Regex(":"), U':'},
      {Regex("[;؛]"), U';'},
      {Regex(R"([—–―]|--|(?<= )-(?= ))"), U'—'},
      {Regex(R"([,،、|•·]|(?<= )\(|\)(?![^ ]))"), U','},
  };
  for (const auto& [pattern, mark] : marks) {
    if (pattern.match_at(text, at)) return mark;
  }
  return 0;
}

std::u32string_view possessive_ending(char32_t last_sound) {
  if (std::u32string_view(U"szʃʒ").find(last_sound) != std::u32string_view::npos) return U"ɪz";
  return std::u32string_view(U"ptkfθ").find(last_sound) != std::u32string_view::npos ? U"s" : U"z";
}

}  // namespace

/// The work on one sentence. Each `read_` method returns the bytes that it took, or 0.
class Normalizer::Reading {
 public:
  Reading(const Normalizer& normalizer, const Sentence& sentence)
      : normalizer_(normalizer), parts_(sentence.parts) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Gap gap = parts_[i].token.gap;
      const Break broken = i > 0 && gap == Gap::line
                               ? break_between(parts_[i - 1].token.text, parts_[i].plain)
                               : Break::none;
      if (broken == Break::syllable && text_.ends_with('-')) text_.pop_back();
      if (gap != Gap::none && broken == Break::none && !text_.empty()) text_ += ' ';
      starts_.push_back(text_.size());
      text_ += parts_[i].plain;
    }
    text_ += ' ';  // so that the rules see a space after the last word too
    while (at_ < text_.size()) at_ += text_[at_] == ' ' ? 1 : read_next();

    script_.starts_paragraph = sentence.starts_paragraph;
    if (script_.spoken.empty() || sentence.goes_on) return;
    char32_t& last = script_.spoken.back().pause;
    if (last == 0 || last == ',') last = '.';
  }

  Script take() { return std::move(script_); }

 private:
  std::size_t read_next() {
    for (const auto read : {&Reading::read_lexicon, &Reading::read_rule, &Reading::read_sign,
                            &Reading::read_emoji, &Reading::read_word}) {
      if (const std::size_t length = (this->*read)()) return length;
    }
    return read_mark();
  }

  [[nodiscard]] std::string_view rest(std::size_t skip = 0) const {
    return std::string_view(text_).substr(at_ + skip);
  }

  std::size_t read_lexicon() {
    const auto found = normalizer_.lexicon_.find(rest());
    if (!found) return 0;
    static const Regex apostrophe_s(R"('s\b)");
    const bool possessive = apostrophe_s.match_at(rest(found->length)).has_value();
    const std::size_t length = found->length + (possessive ? 2 : 0);
    std::u32string ipa = ipa_of(found->pronunciation);
    if (ipa.empty()) {
      say(std::string(found->pronunciation) + (possessive ? "'s" : ""), length);
    } else {
      if (possessive) ipa += possessive_ending(ipa.back());
      script_.spoken.push_back({std::string(rest().substr(0, length)), ipa, 0, written(length)});
    }
    return length;
  }

  std::size_t read_rule() {
    if (normalizer_.rules_ == nullptr) return 0;
    // Most words are plain, and trying every rule on them would take most of the time.
    static const Regex plain(R"((?!(?:the|etc|vs|[ivx]+|s|k|bn)\b)[a-z]++(?= ))");
    if (plain.match_at(text_, at_)) return 0;
    constexpr std::size_t looked_back = 60;
    const std::size_t space = at_ > looked_back ? text_.find(' ', at_ - looked_back) : 0;
    const std::string_view before =
        std::string_view(text_).substr(0, at_).substr(std::min(space, at_));
    for (const Rule& rule : *normalizer_.rules_) {
      const std::optional<Match> match = rule.pattern.match_at(text_, at_);
      if (!match || match->front().empty() || !rule.applies(before, *match)) continue;
      say(rule.read(*match), match->front().size());
      return match->front().size();
    }
    return 0;
  }

  /// espeak-ng drops these in most languages, or names them in English.
  std::size_t read_sign() {
    if (normalizer_.rules_ != nullptr) return 0;
    static const Regex sign(
        R"((?<![\p{L}\p{N}%°-])[-–](?=\p{Sc}?\d)|(?<=\p{Han})-(?=\d)|−|(?<=[\w )])[<>](?= ?-?\d| \w))");
    const std::optional<Match> match = sign.match_at(text_, at_);
    const std::string_view words =
        match ? sign_in_words(normalizer_.language_, match->front()) : "";
    if (words.empty()) return 0;
    say(std::string(words), match->front().size());
    return match->front().size();
  }

  std::size_t read_emoji() {
    // A flag or joined pictures, with their marks. PCRE2 10.42's \X would take a whole row of
    // emoji.
    static const Regex emoji(
        R"((?:\p{Regional_Indicator}{1,2}|\p{Extended_Pictographic})"
        R"((?:[\p{Grapheme_Extend}\p{Emoji_Modifier}]*+\x{200D}\p{Extended_Pictographic})*))"
        R"([\p{Grapheme_Extend}\p{Emoji_Modifier}\p{Mc}\x{200D}]*)");
    // espeak-ng garbles a name that has a skin tone.
    static const Regex tone(R"(\p{Emoji_Modifier})");
    const std::optional<Match> match = emoji.match_at(text_, at_);
    if (!match) return 0;
    const std::string_view found = match->front();
    if (normalizer_.read_emoji_) say(tone.replace(found, ""), found.size());
    return found.size();
  }

  std::size_t read_word() {
    static const Regex english(
        R"((?![0-9])[\p{L}\p{N}](?:[\p{L}\p{M}\x{200C}\x{200D}]|['-](?=\p{L}))*)");
    static const Regex other(
        R"((?:(?<![^ ])-(?=\d))?[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}\x{200C}\x{200D}]|['.·-](?=[\p{L}\p{N}])|)"
        R"((?<=\d)[,:/](?=\d)|\.(?= .*[\p{L}\p{N}]))*|(?![|~<>])[%‰&@°§\p{Sc}\p{Sm}])");
    const std::optional<Match> match =
        (normalizer_.rules_ != nullptr ? english : other).match_at(text_, at_);
    if (!match) return 0;
    std::string_view word = match->front();
    for (std::size_t at = word.find('-', 1); at != word.npos; at = word.find('-', at + 1)) {
      if (normalizer_.lexicon_.find(rest(at + 1))) word = word.substr(0, at);
    }
    say(std::string(word), word.size());
    return word.size();
  }

  std::size_t read_mark() {
    std::size_t end = at_;
    next_character(text_, end);
    const char32_t mark = pause_of(text_, at_);
    if (mark == 0 || script_.spoken.empty()) return end - at_;
    char32_t& pause = script_.spoken.back().pause;
    if (pause == 0 || pause_marks.find(mark) > pause_marks.find(pause)) pause = mark;
    // A mark that stands alone belongs to the word before it.
    const std::size_t part = part_at(at_);
    if (part == next_part_ && parts_[part].plain.size() == end - at_) extend_written(part);
    return end - at_;
  }

  /// Adds `words` as the reading of the next `length` bytes.
  void say(const std::string& words, std::size_t length) {
    std::istringstream stream(words);
    for (std::string word; stream >> word;) {
      const bool pauses = word.size() > 1 && word.ends_with(',');
      if (pauses) word.pop_back();
      const std::u32string letters = to_utf32(word);
      const std::size_t step =
          letters.size() > max_word_characters ? word_piece_characters : letters.size();
      for (std::size_t i = 0; i < letters.size(); i += step) {
        script_.spoken.push_back({to_utf8(letters.substr(i, step)), U"", 0, written(length)});
      }
      if (pauses) script_.spoken.back().pause = ',';
    }
  }

  [[nodiscard]] std::size_t part_at(std::size_t byte) const {
    return std::ranges::upper_bound(starts_, byte) - starts_.begin() - 1;
  }

  /// The written word that holds the next `length` bytes. It is made or extended as need be.
  std::size_t written(std::size_t length) {
    if (const std::size_t first = part_at(at_); first >= next_part_) {
      const Token& token = parts_[first].token;
      script_.written.push_back({token.text, token.from, token.to});
      next_part_ = first + 1;
    }
    extend_written(part_at(at_ + length - 1));
    return script_.written.size() - 1;
  }

  void extend_written(std::size_t last_part) {
    for (; next_part_ <= last_part; ++next_part_) {
      const Token& token = parts_[next_part_].token;
      script_.written.back().text += (token.gap == Gap::none ? "" : " ") + token.text;
      script_.written.back().to = token.to;
    }
  }

  const Normalizer& normalizer_;
  const std::vector<Sentence::Part>& parts_;
  std::string text_;                 // the parts, joined
  std::vector<std::size_t> starts_;  // of each part in it
  std::size_t at_ = 0;
  std::size_t next_part_ = 0;  // the first that is in no written word
  Script script_;
};

std::string to_text(std::span<const SpokenWord> words) {
  std::string text;
  for (const SpokenWord& word : words) {
    text += (text.empty() ? "" : " ") + word.text;
    if (word.pause != 0) text += to_utf8({&word.pause, 1});
  }
  return text;
}

bool is_english(std::string_view language) { return base_language(language) == "en"; }

Normalizer::Normalizer(std::string_view language, const Options& options)
    : language_(language),
      rules_(rules_for(language)),
      lexicon_(options.lexicon),
      read_emoji_(options.read_emoji),
      splitter_(language) {}

void Normalizer::finish() {
  splitter_.finish();
  finished_ = true;
}

std::optional<Script> Normalizer::take() {
  while (const std::optional<Sentence> sentence = splitter_.take()) {
    Script script = Reading(*this, *sentence).take();
    if (script.spoken.empty()) continue;
    had_words_ = true;
    return script;
  }
  if (finished_ && splitter_.is_blank()) throw NothingToSay("the text is empty");
  if (finished_ && !had_words_) refuse_unspeakable_text();
  return std::nullopt;
}

void refuse_unspeakable_text() {
  throw NothingToSay("the text has nothing to speak: no words and no numbers");
}

}  // namespace shoal::speech
