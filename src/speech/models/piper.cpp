// Piper: a VITS network, with its symbols, speakers and scales in a JSON file beside it.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "speech/models/families.h"
#include "speech/text/espeak.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

class Piper : public Family {
 public:
  Piper(const std::string& name, const Json& config)
      : espeak_voice_(config.at("espeak").at("voice")),
        has_speakers_(config.value("num_speakers", 1) > 1) {
    rounding_operator = "Ceil";
    min_frames = 0;
    sample_rate = config.at("audio").at("sample_rate");
    if (sample_rate < 4000 || sample_rate > 192'000) {
      fail("{} has a sample rate of {} Hz", name, sample_rate);
    }
    for (const auto& [key, ids] : config.at("phoneme_id_map").items()) {
      const std::u32string symbol = to_utf32(key);
      if (symbol.size() == 1) ids.get_to(vocabulary[symbol.front()]);
    }
    const Json scales = config.value("inference", Json::object());
    noise_ = scales.value("noise_scale", 0.667F);
    length_ = scales.value("length_scale", 1.0F);
    length_noise_ = scales.value("noise_w", 0.8F);
    list_speakers(name, config);
  }

  [[nodiscard]] std::string phoneme_language(const Voice& /*voice*/) const override {
    return espeak_voice_;
  }

  [[nodiscard]] std::u32string spell(std::u32string ipa,
                                     std::string_view /*language*/) const override {
    std::erase(ipa, tie);
    std::ranges::replace(ipa, U'—', U',');
    std::ranges::replace(ipa, U'…', U'.');
    return decompose(ipa);
  }

  [[nodiscard]] Tokens tokenize(std::u32string_view symbols) const override {
    Tokens tokens;
    append(tokens, '^');
    append(tokens, '_');
    for (const char32_t symbol : symbols) {
      tokens.starts.push_back(tokens.ids.size());
      if (append(tokens, symbol)) append(tokens, '_');
    }
    tokens.starts.push_back(tokens.ids.size());
    append(tokens, '$');
    return tokens;
  }

  [[nodiscard]] Speaker speaker(const std::vector<Share>& mix) const override {
    if (mix.size() > 1) unsupported("Piper's voices cannot be mixed; Kitten's and Kokoro's can");
    const std::int64_t id = speaker_ids_[mix.front().voice];
    return [this, id](const Tokens& tokens, std::size_t /*characters*/, float speed) {
      const std::int64_t count = std::ssize(tokens.ids);
      std::map<std::string, Array> inputs = {
          {"input", Array(tokens.ids, {1, count})},
          {"input_lengths", Array(std::vector{count}, {1})},
          {"scales", Array(std::vector{noise_, length_ / speed, length_noise_}, {3})}};
      if (has_speakers_) inputs.emplace("sid", Array(std::vector{id}, {1}));
      return inputs;
    };
  }

 private:
  void list_speakers(const std::string& name, const Json& config) {
    // An American voice may use the phonemes "en", but should still read dates as Americans do.
    std::string language = fold_case(config.value("/language/code"_json_pointer, espeak_voice_));
    std::ranges::replace(language, '_', '-');

    std::map<std::int64_t, std::string> names;
    const Json speakers = config.value("speaker_id_map", Json::object());
    for (const auto& [speaker, id] : speakers.items()) names[id] = speaker;
    if (!has_speakers_ || names.empty()) names = {{0, name}};
    for (const auto& [id, speaker] : names) {
      voices.push_back({speaker, has_speakers_ ? std::to_string(id) : "", language});
      speaker_ids_.push_back(id);
    }
    const auto usual = std::find(speaker_ids_.begin(), speaker_ids_.end(),
                                 config.value("default_speaker_id", Json()));
    if (usual == speaker_ids_.end()) return;
    const auto voice = voices.begin() + (usual - speaker_ids_.begin());
    std::rotate(voices.begin(), voice, voice + 1);
    std::rotate(speaker_ids_.begin(), usual, usual + 1);
  }

  std::string espeak_voice_;
  bool has_speakers_;
  std::vector<std::int64_t> speaker_ids_;
  float noise_;
  float length_;
  float length_noise_;
};

}  // namespace

std::unique_ptr<Family> open_piper(const std::filesystem::path& network, const Json& config) {
  const std::string name = network.stem();
  const std::string phonemes = config.value("phoneme_type", "espeak");
  if (!fold_case(phonemes).ends_with("espeak")) {
    unsupported("{} takes phonemes of the type \"{}\", not espeak-ng's", name, phonemes);
  }
  if (!config.value("vowel_clusters", Json()).empty()) {
    unsupported("{} joins vowels into clusters, which is not supported", name);
  }
  return std::make_unique<Piper>(name, config);
}

}  // namespace shoal::speech
