#include "speech/text/lexicon.h"

#include <algorithm>
#include <utility>

#include "base/context.h"
#include "speech/text/espeak.h"
#include "speech/text/markup.h"
#include "speech/text/regex.h"
#include "speech/text/scanner.h"
#include "speech/text/unicode.h"
#include "text/encoding.h"

namespace shoal::speech {
namespace {

constexpr std::size_t max_entry_bytes = 1000;
constexpr std::int64_t max_file_bytes = 64 << 20;

void add_line(Lexicon& lexicon, std::string_view line, std::size_t number) {
  static const Regex ignored(R"([\s\x{FEFF}]*(?:#.*)?)");
  // A spreadsheet may quote its cells, and leave tabs after the last.
  static const Regex entry(R"re([\s\x{FEFF}]*+"?([^\t]+?)"?\s*[\t=]\s*+"?([^\t]+?)"?\s*$)re");
  if (line.size() > max_entry_bytes) fail("line {} is over {} bytes long", number, max_entry_bytes);
  if (ignored.matches(line)) return;
  const std::optional<Match> match = entry.match_at(line);
  if (!match || (*match)[2] == "=") {
    fail("line {} is not of the form `word = respelling` or `word = /IPA/`: {}", number, line);
  }
  const std::string_view value = (*match)[2];
  if (value.starts_with('/') && ipa_of(value).empty()) {
    fail("line {} needs IPA between two slashes: {}", number, line);
  }
  lexicon[std::string((*match)[1])] = value;
}

}  // namespace

Lexicon load_lexicon(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, max_file_bytes);
  return in_context(path.string(), [&] {
    Lexicon lexicon;
    std::string line;
    std::size_t number = 0;
    char32_t previous = 0;
    Decoder decoder;
    decoder.write(text, [&](char32_t character, std::string_view bytes) {
      if (character != '\r' && character != '\n') {
        line += bytes;
      } else if (character == '\r' || previous != '\r') {
        add_line(lexicon, std::exchange(line, ""), ++number);
      }
      previous = character;
    });
    decoder.finish();
    add_line(lexicon, line, ++number);
    return lexicon;
  });
}

std::u32string ipa_of(std::string_view pronunciation) {
  if (pronunciation.size() < 3 || !pronunciation.starts_with('/') ||
      !pronunciation.ends_with('/')) {
    return {};
  }
  // Dictionaries mark syllables and leave out the ties, and keyboards lack three signs.
  static const Regex one_sound("(a(?=[ɪʊ])|[eɔ](?=ɪ)|[oə](?=ʊ)|e(?=ə)|t(?=ʃ)|d(?=ʒ))");
  static const Regex unspoken(R"([/.\x{0361}])");
  std::u32string ipa = to_utf32(one_sound.replace(unspoken.replace(pronunciation, ""), "$1^"));
  static_assert(tie == '^');
  std::ranges::replace(ipa, U'g', U'ɡ');
  std::ranges::replace(ipa, U'\'', U'ˈ');
  std::ranges::replace(ipa, U':', U'ː');
  return ipa;
}

LexiconIndex::LexiconIndex(const Lexicon& lexicon) {
  static const Regex spaces(R"(\s+)");
  static const Regex lower_case(R"(\p{Ll})");
  for (const auto& [written, pronunciation] : lexicon) {
    const std::string word = strip_markup(spaces.replace(written, " "));
    if (word.empty()) fail("the lexicon's \"{}\" is not a word", written);
    exact_[word] = spaces.replace(pronunciation, " ");
    if (lower_case.is_in(word)) any_case_[fold_case(word)] = exact_[word];
    longest_ = std::max(longest_, word.size());
  }
}

std::optional<LexiconIndex::Found> LexiconIndex::find(std::string_view text) const {
  static const Regex inside_word(R"((?<=[\p{L}\p{M}])[\p{L}\p{M}]|(?<=\d)\d|(?<=n)'t)");
  std::optional<Found> found;
  for (std::size_t end = 0; end < std::min(text.size(), longest_);) {
    next_character(text, end);
    const std::string_view start = text.substr(0, end);
    auto entry = exact_.find(start);
    if (entry == exact_.end()) {
      entry = any_case_.find(fold_case(start));
      if (entry == any_case_.end()) continue;
    }
    if (!inside_word.match_at(text, end)) found = {end, entry->second};
  }
  return found;
}

}  // namespace shoal::speech
