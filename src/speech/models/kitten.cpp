// Kitten TTS: a StyleTTS 2 network, with config.json and its voices in one .npz file.

#include <shoal/npy.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "speech/models/families.h"
#include "speech/text/espeak.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

/// A symbol's token is its last place here. The model's files do not list them.
constexpr std::u32string_view symbol_table =
    U"$;:,.!?¡¿—…\"«»\"\" "
    U"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    U"ɑɐɒæɓʙβɔɕçɗɖðʤəɘɚɛɜɝɞɟʄɡɠɢʛɦɧħɥʜɨɪʝɭɬɫɮʟɱɯɰŋɳɲɴøɵɸθœɶʘɹɺɾɻʀʁɽʂʃʈʧʉʊʋⱱʌɣɤʍχʎʏʑʐʒʔʡʕʢǀǁǂǃ"
    U"ˈˌːˑʼʴʰʱʲʷˠˤ˞↓↑→↗↘'\u0329'ᵻ";
static_assert(symbol_table.size() == 178);

class Kitten : public Family {
 public:
  Kitten(const std::filesystem::path& voice_file, const Json& config)
      : styles_(load_npz(voice_file)),
        priors_(config.value("speed_priors", std::map<std::string, float>())) {
    for (std::int64_t id = 0; id < std::ssize(symbol_table); ++id) {
      vocabulary[symbol_table[id]] = {id};
    }
    const auto aliases = config.value("voice_aliases", std::map<std::string, std::string>());
    for (const auto& [name, table] : styles_) {
      if (table.size() == 0 || table.ndim() == 0 || table.shape(-1) != style_width) {
        fail("{}: {} does not have rows of {} values", voice_file.string(), name, style_width);
      }
      voices.push_back({name, "", "en-us"});
      for (const auto& [alias, target] : aliases) {
        if (target == name) voices.back().alias = alias;
      }
    }
    if (voices.empty()) fail("{} has no voices", voice_file.string());
    make_default(voices, "Jasper");
  }

  [[nodiscard]] std::u32string spell(std::u32string ipa,
                                     std::string_view /*language*/) const override {
    std::erase(ipa, tie);
    return ipa;
  }

  /// In training, whatever was not a letter stood between spaces.
  [[nodiscard]] Tokens tokenize(std::u32string_view symbols) const override {
    Tokens tokens = {{0}, {}};
    char32_t previous = ' ';
    for (const char32_t symbol : symbols) {
      tokens.starts.push_back(tokens.ids.size());
      const bool in_word = is_alphanumeric(previous) && is_alphanumeric(symbol);
      if (previous != ' ' && symbol != ' ' && !in_word) append(tokens, ' ');
      append(tokens, symbol);
      previous = symbol;
    }
    tokens.starts.push_back(tokens.ids.size());
    append(tokens, U'…');
    tokens.ids.push_back(0);
    return tokens;
  }

  [[nodiscard]] Speaker speaker(const std::vector<Share>& mix) const override {
    float prior = 0;
    for (const auto& [voice, weight] : mix) {
      const auto found = priors_.find(voices[voice].name);
      prior += weight * (found == priors_.end() ? 1 : found->second);
    }
    StyleTable styles = mix_styles(
        mix, [&](std::size_t voice) { return styles_.at(voices[voice].name).to_vector<float>(); });
    return [styles = std::move(styles), prior](const Tokens& tokens, std::size_t characters,
                                               float speed) {
      return style_inputs(tokens, styles, characters, speed * prior);
    };
  }

 private:
  std::map<std::string, Array> styles_;
  std::map<std::string, float> priors_;  // each multiplies a voice's speed
};

}  // namespace

std::unique_ptr<Family> open_kitten(const std::filesystem::path& folder, const Json& config) {
  const std::filesystem::path voice_file = config.at("voices").get<std::string>();
  return std::make_unique<Kitten>(folder / voice_file.filename(), config);
}

}  // namespace shoal::speech
