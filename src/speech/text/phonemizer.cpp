#include "speech/text/phonemizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "speech/alignment.h"
#include "speech/text/foreign.h"
#include "speech/text/regex.h"
#include "speech/text/requests.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

/// About 15 seconds. It keeps every family under 512 tokens, Piper with its two for each symbol,
/// and it bounds the memory that a run needs.
constexpr double max_symbols = 250;

/// A first sentence longer than this starts with a clause on its own, so that sound comes soon.
constexpr std::size_t quick_start_bytes = 120;
constexpr std::size_t min_clause_bytes = 25;

std::size_t bytes_of(std::span<const SpokenWord> words) {
  std::size_t bytes = 0;
  for (const SpokenWord& word : words) bytes += std::max(word.text.size(), word.request.size()) + 1;
  return bytes;
}

/// How many words go before the best cut near `share` of the way.
std::size_t best_cut(std::span<const SpokenWord> words, double share) {
  static const Regex joining("and|but|or|so|because|which|that|who|when|while|if");
  const auto total = static_cast<double>(bytes_of(words));
  std::size_t best = 1;
  double best_score = -1e9;
  double bytes = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    bytes += static_cast<double>(words[i - 1].text.size() + 1);
    double score = -std::abs(bytes / total - share) / share;
    if (words[i - 1].pause != 0) score += 0.6;
    if (joining.matches(words[i].text)) score += 0.25;
    if (words[i - 1].written == words[i].written) score -= 0.3;
    if (score > best_score) std::tie(best, best_score) = std::pair(i, score);
  }
  return best;
}

/// How many words make an opening clause; 0 if the sentence should stay whole.
std::size_t quick_start(std::span<const SpokenWord> words) {
  const std::size_t total = bytes_of(words);
  std::size_t bytes = 0;
  for (std::size_t i = 0; total > quick_start_bytes && bytes + min_clause_bytes < total; ++i) {
    if (bytes >= min_clause_bytes && words[i - 1].pause != 0) return i;
    bytes += words[i].text.size() + 1;
  }
  return 0;
}

/// Arabic is mostly written without its short vowels, which espeak-ng then leaves out.
void require_vowel_marks(std::span<const SpokenWord> words) {
  const std::u32string text = to_utf32(to_text(words));
  const auto count = [&](char32_t first, char32_t last) {
    return std::ranges::count_if(text,
                                 [=](char32_t each) { return each >= first && each <= last; });
  };
  if (4 * count(U'\u064B', U'\u0652') >= count(U'\u0621', U'\u064A')) return;
  unsupported(
      "Arabic needs its vowel marks (tashkeel) to be spoken, and Shoal cannot add them; give text "
      "that has them");
}

std::u32string trimmed(std::u32string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

}  // namespace

Phonemizer::Phonemizer(const Family& family, std::shared_ptr<Espeak> espeak, const Options& options)
    : family_(family),
      espeak_(std::move(espeak)),
      max_symbols_(static_cast<std::size_t>(max_symbols * std::min(1.0, options.speed))),
      time_words_(options.time_words) {
  for (const auto& [word, pronunciation] : options.lexicon) {
    const std::u32string symbols = family.spell(ipa_of(pronunciation), espeak_->language());
    if (symbols.size() >= max_symbols_) fail("the lexicon's IPA for \"{}\" is too long", word);
    for (const char32_t symbol : symbols) {
      if (family.vocabulary.contains(symbol)) continue;
      fail("the lexicon's IPA for \"{}\" has \"{}\", which is not one of this model's sounds", word,
           to_utf8({&symbol, 1}));
    }
  }
}

std::vector<Utterance> Phonemizer::phonemize(const Script& script) {
  std::vector<SpokenWord> requested = script.spoken;
  write_requests(requested, espeak_->language());
  const Words words = requested;
  if (base_language(espeak_->language()) == "ar") require_vowel_marks(words);
  fallbacks_.clear();
  const std::size_t opening = is_first_ ? quick_start(words) : 0;
  std::vector<Utterance> utterances;
  if (opening > 0) add_cut_to_fit(words.first(opening), utterances);
  add_cut_to_fit(words.subspan(opening), utterances);
  // A later sentence of a word or two is likely a quotation or a name.
  if (std::exchange(is_first_, false) || words.size() > 3) notice_other_language(words);

  // So far each knows the written word that it starts in.
  for (std::size_t i = 0; i < utterances.size(); ++i) {
    utterances[i].written_done =
        i + 1 < utterances.size() ? utterances[i + 1].written_done : script.written.size();
  }
  return utterances;
}

void Phonemizer::add_cut_to_fit(Words words, std::vector<Utterance>& utterances) {
  const std::size_t bytes = bytes_of(words);
  double excess = static_cast<double>(bytes) / Espeak::max_clause_bytes;
  if (excess <= 1) {
    Utterance whole = utter(words);
    // One character can have a longer name than slow speech allows.
    const bool indivisible = words.size() == 1 && to_utf32(words.front().text).size() == 1;
    if (whole.symbols.size() <= max_symbols_ || indivisible) {
      utterances.push_back(std::move(whole));
      return;
    }
    excess = static_cast<double>(whole.symbols.size()) / static_cast<double>(max_symbols_);
  }
  std::vector halves(2, words.front());
  if (words.size() == 1) {
    const std::u32string letters = to_utf32(words.front().text);
    halves[0].text = to_utf8(letters.substr(0, letters.size() / 2));
    halves[1].text = to_utf8(letters.substr(letters.size() / 2));
    halves[0].pause = 0;
    for (SpokenWord& half : halves) half.request = Espeak::as_text(half.text);
    words = halves;
  }
  const std::size_t cut = best_cut(words, 1 / std::ceil(excess));
  add_cut_to_fit(words.first(cut), utterances);
  add_cut_to_fit(words.subspan(cut), utterances);
}

Utterance Phonemizer::utter(Words words) {
  Utterance utterance;
  utterance.characters = to_utf32(to_text(words)).size();
  utterance.written_done = words.front().written;
  utterance.pause = words.back().pause;
  while (!words.empty()) {
    const auto last = std::ranges::find_if(words.first(words.size() - 1), &SpokenWord::pause);
    const Words clause(words.begin(), last + 1);
    words = words.subspan(clause.size());
    if (!utterance.symbols.empty()) utterance.symbols += ' ';
    const std::size_t before = utterance.symbols.size();
    add_clause(clause, utterance);
    if (utterance.symbols.size() == before) continue;
    // With no mark at its end, a network swallows the last sound.
    const char32_t mark = clause.back().pause != 0 ? clause.back().pause : U',';
    utterance.symbols += family_.spell({mark}, espeak_->language());
  }
  return utterance;
}

void Phonemizer::add_clause(Words clause, Utterance& utterance) {
  std::vector<std::string> requests;
  std::string text;
  for (std::size_t i = 0; i < clause.size(); ++i) {
    text += (i == 0 ? "" : " ") + requests.emplace_back(request_for(clause, i));
  }
  const std::u32string whole = transcribe(text);
  fallbacks_.insert(espeak_->fallback());
  std::u32string& symbols = utterance.symbols;
  const auto has_ipa = [](const SpokenWord& word) { return !word.ipa.empty(); };
  if (!time_words_ && std::ranges::none_of(clause, has_ipa)) {
    symbols += whole;
    return;
  }

  std::vector<std::u32string> alone(clause.size());
  std::ranges::transform(requests, alone.begin(), std::bind_front(&Phonemizer::transcribe, this));
  const std::vector<std::u32string> pieces = divide_among(whole, alone);
  bool needs_space = false;
  for (std::size_t i = 0; i < clause.size(); ++i) {
    const bool given = has_ipa(clause[i]);
    const std::u32string sounds =
        trimmed(given ? family_.spell(clause[i].ipa, espeak_->language()) : pieces[i]);
    needs_space = needs_space || (i > 0 && (given || pieces[i].starts_with(' ')));
    if (!sounds.empty() && std::exchange(needs_space, false)) symbols += ' ';
    if (time_words_) {
      utterance.words.push_back(
          {symbols.size(), symbols.size() + sounds.size(), clause[i].written});
    }
    symbols += sounds;
    needs_space = needs_space || given || pieces[i].ends_with(' ');
  }
}

void Phonemizer::notice_other_language(Words sentence) const {
  static const Regex latin(R"(\p{Latin})");
  static const Regex letters(R"(\p{L}{2})");
  constexpr auto remedy = "choose a voice or a language that suits the text";
  const std::string text = to_text(sentence);
  const std::string& language = espeak_->language();
  if (fallbacks_.size() == 1 && !fallbacks_.begin()->empty()) {
    notice(fmt::format("espeak-ng's language {} cannot read a sentence, and fell back to {}; {}",
                       language, *fallbacks_.begin(), remedy));
  } else if (is_english(language) && letters.is_in(text) && !latin.is_in(text)) {
    notice(fmt::format("espeak-ng's language {} only spells a sentence in another script; {}",
                       language, remedy));
  }
}

std::u32string Phonemizer::transcribe(const std::string& text) {
  return trimmed(family_.spell(espeak_->transcribe(text), espeak_->language()));
}

std::string Phonemizer::request_for(Words clause, std::size_t index) const {
  const SpokenWord& word = clause[index];
  if (!word.ipa.empty()) {
    // A stand-in, so that "the" and "a" before it sound as they should.
    static const Regex vowel("[ˈˌ]?[aeiouæɑɐɒɔəɛɜɪʊʌ]");
    return vowel.match_at(to_utf8(word.ipa)) ? "op" : "top";
  }
  if (word.text != "A" || !is_english(espeak_->language())) return word.request;
  // The hyphen makes it the letter, as in "A4" and "vitamin A", and not the article.
  static const Regex lower_case(R"(\p{Ll})");
  const bool joins_next = index + 1 < clause.size() && clause[index + 1].written == word.written;
  const bool follows_word = index > 0 && (clause[index - 1].written == word.written ||
                                          lower_case.match_at(clause[index - 1].text));
  return joins_next || follows_word ? "A-" : "A";
}

}  // namespace shoal::speech
