#pragma once

#include <shoal/speech.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "speech/english/english.h"
#include "speech/text/lexicon.h"
#include "speech/text/sentences.h"

namespace shoal::speech {

/// The marks that the models know, from the weakest.
inline constexpr std::u32string_view pause_marks = U",—;:.…!?";

struct SpokenWord {
  std::string text;
  std::u32string ipa;        ///< if the lexicon gives it
  char32_t pause = 0;        ///< the mark after it, if any
  std::size_t written = 0;   ///< what it is read from, in `Script::written`
  std::string request = {};  ///< what espeak-ng gets for it: see requests.h
};

/// A sentence as it is to be said.
struct Script {
  std::vector<SpokenWord> spoken;
  std::vector<Word> written;  ///< not yet timed
  bool starts_paragraph = false;
};

std::string to_text(std::span<const SpokenWord> words);

bool is_english(std::string_view language);

/// Turns text into the words to say, as it arrives. In languages other than English, numbers and
/// signs are left for espeak-ng to read.
class Normalizer {
 public:
  Normalizer(std::string_view language, const Options& options);

  void write(std::string_view bytes) { splitter_.write(bytes); }
  void finish();

  /// The next complete sentence that has words. Throws at the end of a text that had none.
  std::optional<Script> take();

 private:
  class Reading;

  std::string language_;
  const Rules* rules_;  // null in other languages
  LexiconIndex lexicon_;
  bool read_emoji_;
  SentenceSplitter splitter_;
  bool finished_ = false;
  bool had_words_ = false;
};

[[noreturn]] void refuse_unspeakable_text();

}  // namespace shoal::speech
