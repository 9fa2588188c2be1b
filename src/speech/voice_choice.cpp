#include "speech/voice_choice.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>

#include "base/error.h"
#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

[[noreturn]] void refuse_voice(const std::vector<Voice>& voices, std::string_view name) {
  constexpr std::size_t shown = 60;
  std::string names;
  for (std::size_t i = 0; i < std::min(shown, voices.size()); ++i) {
    names += (i == 0 ? "" : ", ") + voices[i].name;
    if (!voices[i].alias.empty()) names += fmt::format(" ({})", voices[i].alias);
  }
  if (voices.size() > shown) names += fmt::format(", and {} more", voices.size() - shown);
  fail("unknown voice \"{}\"; this model has: {}", name, names);
}

float weight_of(std::string_view text) {
  float weight = 0;
  // libc++ has no `from_chars` for floats.
  std::istringstream digits{std::string(text)};
  if (!(digits >> std::noskipws >> weight) || !digits.eof() || !std::isnormal(weight) ||
      weight < 0) {
    fail("a voice's weight must be a number above 0, not \"{}\"", text);
  }
  return weight;
}

std::vector<Share> parse_mix(const std::vector<Voice>& voices, std::string_view text) {
  if (text.empty()) return {{0, 1}};
  if (const auto voice = find_voice(voices, text)) return {{*voice, 1}};
  // A weight is written "name:2", or "name(2)" as in Kokoro-FastAPI.
  static const Regex part(
      R"((?s) *([^,+:]*?) *(?|(:) *([^,+]*?)|(\() *([^,+()]*?) *\))? *(?:[,+]|\z))");
  std::vector<Share> mix;
  double total = 0;
  while (!text.empty()) {
    const Match match = *part.match_at(text);
    const auto voice = find_voice(voices, match[1]);
    if (!voice) refuse_voice(voices, match[1]);
    mix.push_back({*voice, match[2].empty() ? 1 : weight_of(match[3])});
    total += mix.back().weight;
    text.remove_prefix(match[0].size());
  }
  for (Share& share : mix) share.weight = static_cast<float>(share.weight / total);
  return mix;
}

}  // namespace

std::vector<Voice> list_voices(const std::filesystem::path& path,
                               const std::filesystem::path& voice_folder) {
  return open_family(path, voice_folder)->voices;
}

std::optional<std::size_t> find_voice(const std::vector<Voice>& voices, std::string_view name) {
  const std::string wanted = fold_case(name);
  for (const auto field : {&Voice::name, &Voice::alias}) {
    const auto found = std::ranges::find(
        voices, wanted, [&](const Voice& voice) { return fold_case(voice.*field); });
    if (found != voices.end() && !name.empty()) return found - voices.begin();
  }
  return std::nullopt;
}

void check_voice(const std::vector<Voice>& voices, std::string_view voice) {
  parse_mix(voices, voice);
}

VoiceChoice::VoiceChoice(const Family& family, const Options& options)
    : mix(parse_mix(family.voices, options.voice)),
      text_language(fold_case(options.language)),
      phoneme_language(text_language) {
  if (!options.language.empty()) return;
  const Voice& first = family.voices[mix.front().voice];
  text_language = first.language;
  phoneme_language = family.phoneme_language(first);
}

}  // namespace shoal::speech
