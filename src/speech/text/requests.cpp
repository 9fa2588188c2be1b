#include "speech/text/requests.h"

#include <algorithm>

#include "speech/english/homographs.h"
#include "speech/text/espeak.h"
#include "speech/text/foreign.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

/// The parts of a word such as "well-read" are tokens of their own.
void request_homographs(std::vector<SpokenWord>& words, bool is_american) {
  std::vector<std::string_view> tokens;
  std::vector<std::size_t> starts;
  for (const SpokenWord& word : words) {
    starts.push_back(tokens.size());
    std::string_view rest = word.text;
    for (std::size_t end = 0; end != rest.npos; rest.remove_prefix(end + 1)) {
      end = rest.find('-');
      tokens.push_back(rest.substr(0, end));
    }
    if (word.pause != 0) tokens.emplace_back(word.pause == U',' || word.pause == U'—' ? "," : ".");
  }
  const std::vector<std::string_view> chosen = choose_homographs(tokens, is_american);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto own =
        std::span(chosen).subspan(starts[index], 1 + std::ranges::count(words[index].text, '-'));
    if (std::ranges::all_of(own, &std::string_view::empty)) continue;
    std::string request;
    for (std::size_t at = starts[index]; const std::string_view phonemes : own) {
      request += request.empty() ? "" : " ";
      request += phonemes.empty() ? Espeak::as_text(std::string(tokens[at]))
                                  : Espeak::as_phonemes(phonemes);
      ++at;
    }
    words[index].request = std::move(request);
  }
}

/// One may be written as several words, as "z. B." is. The last then says it all.
void request_abbreviations(std::vector<SpokenWord>& words, std::string_view language) {
  constexpr std::size_t most_words = 3;
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string written;
    for (std::size_t last = first; last < std::min(first + most_words, words.size()); ++last) {
      written += words[last].text;
      // A full stop at the sentence's end, or before a comma, is not in the word's text.
      const bool has_stop = written.ends_with('.');
      const Abbreviation* known = find_abbreviation(language, has_stop ? written : written + '.');
      if (known != nullptr && (has_stop || words[last].pause != 0)) {
        if (!known->spoken.empty()) {
          for (std::size_t at = first; at < last; ++at) words[at].request.clear();
          words[last].request = known->spoken;
        }
        break;
      }
      if (!has_stop) break;
    }
  }
  // espeak-ng would take any other for the end of a sentence. After a number, it makes an ordinal.
  static const Regex stop(R"((?<=\p{L})\.$)");
  for (SpokenWord& word : words) word.request = stop.replace(word.request, "");
}

}  // namespace

void write_requests(std::vector<SpokenWord>& words, std::string_view language) {
  for (SpokenWord& word : words) word.request = Espeak::as_text(word.text);
  if (is_english(language)) {
    request_homographs(words, fold_case(language).starts_with("en-us"));
  } else {
    request_abbreviations(words, language);
  }
}

}  // namespace shoal::speech
