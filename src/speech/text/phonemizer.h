#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "speech/models/family.h"
#include "speech/text/espeak.h"
#include "speech/text/normalizer.h"

namespace shoal::speech {

/// What a network says in one run.
struct Utterance {
  /// The symbols of a spoken word.
  struct Span {
    std::size_t from;
    std::size_t to;
    std::size_t written;  ///< in `Script::written`
  };

  std::u32string symbols;
  std::vector<Span> words;       ///< if `Options::time_words` is set
  std::size_t characters = 0;    ///< of its text
  std::size_t written_done = 0;  ///< how many of the script's written words are said by its end
  char32_t pause = 0;            ///< the mark at its end; none where a clause was cut
};

/// Turns sentences into a model's symbols, and cuts them to fit it.
class Phonemizer {
 public:
  /// Throws if the lexicon has a sound that the model lacks.
  Phonemizer(const Family& family, std::shared_ptr<Espeak> espeak, const Options& options);

  std::vector<Utterance> phonemize(const Script& script);

 private:
  using Words = std::span<const SpokenWord>;

  void add_cut_to_fit(Words words, std::vector<Utterance>& utterances);
  Utterance utter(Words words);
  void add_clause(Words clause, Utterance& utterance);
  void notice_other_language(Words sentence) const;
  std::u32string transcribe(const std::string& text);
  [[nodiscard]] std::string request_for(Words clause, std::size_t index) const;

  const Family& family_;
  std::shared_ptr<Espeak> espeak_;
  std::size_t max_symbols_;
  bool time_words_;
  bool is_first_ = true;
  /// `Espeak::fallback` for each clause of this sentence.
  std::set<std::string> fallbacks_;
};

}  // namespace shoal::speech
