// Kokoro: a StyleTTS 2 network, with its symbols in tokenizer.json and a file for each voice.

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "platform/files.h"
#include "speech/models/families.h"
#include "speech/text/espeak.h"
#include "speech/text/normalizer.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

namespace fs = std::filesystem;

using Spellings = std::initializer_list<std::pair<std::u32string_view, std::u32string_view>>;

void respell(std::u32string& text, Spellings spellings) {
  for (const auto& [from, to] : spellings) {
    for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
}

/// Kokoro was trained on the phonemes of misaki, which has one letter for each diphthong and
/// affricate, and fewer sounds for English than espeak-ng has.
std::u32string to_misaki(std::u32string text, std::string_view language) {
  respell(text, {{U"a^ɪ", U"I"}, {U"a^ʊ", U"W"}, {U"e^ɪ", U"A"}, {U"ɔ^ɪ", U"Y"}});
  respell(text, {{U"o^ʊ", U"O"}, {U"ə^ʊ", U"Q"}, {U"d^ʒ", U"ʤ"}, {U"t^ʃ", U"ʧ"}});
  if (!is_english(language)) {
    respell(text, {{U"d^z", U"ʣ"}, {U"t^s", U"ʦ"}, {U"s^s", U"S"}, {U"-", U""}});
    std::erase(text, tie);
    return text;
  }
  respell(text, {{U"ʔˌn\u0329", U"ʔn"}, {U"ʔn\u0329", U"ʔn"}, {U"ə^l", U"ᵊl"}});
  respell(text, {{U"n\u0329", U"ᵊn"}, {U"l\u0329", U"ᵊl"}, {U"m\u0329", U"ᵊm"}});
  respell(text, {{U"ʲo", U"jo"}, {U"ʲO", U"jO"}, {U"ʲə", U"jə"}, {U"ʲQ", U"jQ"}, {U"ʲ", U""}});
  respell(text, {{U"ɚ", U"əɹ"}, {U"r", U"ɹ"}, {U"ɐ", U"ə"}, {U"\u0303", U""}});
  respell(text, {{U"x", U"k"}, {U"ç", U"k"}, {U"ɬ", U"l"}, {U"ɾ", U"T"}, {U"ʔ", U"t"}});
  if (fold_case(language).starts_with("en-us")) {
    respell(text, {{U"ɜːɹ", U"ɜɹ"}, {U"ɜː", U"ɜɹ"}, {U"ɪə", U"iə"}, {U"ː", U""}});
  } else {
    respell(text, {{U"e^ə", U"ɛː"}, {U"iə", U"ɪə"}});
  }
  respell(text, {{U"e", U"A"}, {U"o", U"ɔ"}});
  std::erase(text, tie);
  return text;
}

/// The first letter of a name such as "bf_emma" gives the language.
std::string language_of(std::string_view voice) {
  static const std::map<std::string_view, std::string> languages = {
      {"b", "en-gb"}, {"e", "es"}, {"f", "fr-fr"}, {"h", "hi"},
      {"i", "it"},    {"j", "ja"}, {"p", "pt-br"}, {"z", "zh"}};
  const auto found = languages.find(voice.substr(0, 1));
  return found != languages.end() && voice.find('_') == 2 ? found->second : "en-us";
}

StyleTable read_voice(const fs::path& file) {
  const std::string bytes = read_file(file);
  if (bytes.empty() || bytes.size() % (style_width * sizeof(float)) != 0) {
    fail("{} is not a Kokoro voice: it does not hold rows of {} floats", file.string(),
         style_width);
  }
  StyleTable table(bytes.size() / sizeof(float));
  std::memcpy(table.data(), bytes.data(), bytes.size());
  return table;
}

class Kokoro : public Family {
 public:
  Kokoro(const Json& symbols, fs::path voice_folder) : voice_folder_(std::move(voice_folder)) {
    for (const auto& [key, id] : symbols.items()) {
      const std::u32string symbol = to_utf32(key);
      if (symbol.size() == 1) vocabulary[symbol.front()] = {id.get<std::int64_t>()};
    }
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(voice_folder_, absent)) {
      const std::string name = file.stem();
      if (extension_of(file) == ".bin" && !name.starts_with('.')) {
        voices.push_back({name, "", language_of(name)});
      }
    }
    if (voices.empty()) {
      fail(
          "Kokoro has no voices: there is no .bin file in {}\nThey are in the folder `voices` of "
          "its repository, and of the npm package kokoro-js. Name such a folder with "
          "--voice-folder.",
          voice_folder_.string());
    }
    std::ranges::sort(voices, {}, &Voice::name);
    make_default(voices, "af_heart");
  }

  [[nodiscard]] std::string phoneme_language(const Voice& voice) const override {
    if (voice.language == "ja" || voice.language == "zh") {
      unsupported(
          "{} needs Japanese or Chinese phonemes that espeak-ng cannot make; with --language, it "
          "can speak another language",
          voice.name);
    }
    return voice.language;
  }

  [[nodiscard]] std::u32string spell(std::u32string ipa, std::string_view language) const override {
    return to_misaki(std::move(ipa), language);
  }

  [[nodiscard]] Tokens tokenize(std::u32string_view symbols) const override {
    Tokens tokens = {{0}, {}};
    for (const char32_t symbol : symbols) {
      tokens.starts.push_back(tokens.ids.size());
      append(tokens, symbol);
    }
    tokens.starts.push_back(tokens.ids.size());
    tokens.ids.push_back(0);
    return tokens;
  }

  [[nodiscard]] Speaker speaker(const std::vector<Share>& mix) const override {
    StyleTable styles = mix_styles(mix, [&](std::size_t voice) {
      return read_voice(in_any_case(voice_folder_ / (voices[voice].name + ".bin")));
    });
    return [styles = std::move(styles)](const Tokens& tokens, std::size_t, float speed) {
      return style_inputs(tokens, styles, tokens.ids.size() - 2, speed);
    };
  }

 private:
  fs::path voice_folder_;
};

}  // namespace

std::unique_ptr<Family> open_kokoro(const Json& tokenizer, const fs::path& voice_folder) {
  const Json& symbols = tokenizer.at("model").at("vocab");
  if (!symbols.contains(" ") || !symbols.contains("ᵊ")) {
    fail("this is not a speech model: its tokenizer.json does not have Kokoro's phonemes");
  }
  return std::make_unique<Kokoro>(symbols, voice_folder);
}

}  // namespace shoal::speech
