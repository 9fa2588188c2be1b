// The steps of speech that come before the network.

#include <shoal/speech.h>

#include "speech/text/phonemizer.h"
#include "speech/text/unicode.h"
#include "speech/voice_choice.h"

namespace shoal::speech {
namespace {

constexpr std::string_view default_language = "en-us";

}  // namespace

void check_text(const std::function<void(const TextSink&)>& read, const Options& options) {
  // Whether there is a word hardly depends on the language, which is not known yet.
  Normalizer normalizer(default_language, options);
  Decoder decoder;
  bool has_words = false;
  read([&](std::string_view piece) {
    decoder.write(piece, [](char32_t, std::string_view) {});
    if (has_words) return;
    normalizer.write(piece);
    has_words = normalizer.take().has_value();
  });
  decoder.finish();
  if (has_words) return;
  normalizer.finish();
  normalizer.take();
}

struct Transcriber::State {
  State(std::string_view language, const Options& options) : normalizer(language, options) {}

  std::string take_lines() {
    std::string lines;
    while (const std::optional<Script> script = normalizer.take()) {
      if (!phonemizer) {
        lines += to_text(script->spoken) + "\n";
        continue;
      }
      for (const Utterance& utterance : phonemizer->phonemize(*script)) {
        lines += to_utf8(utterance.symbols) + "\n";
      }
    }
    return lines;
  }

  Normalizer normalizer;
  std::unique_ptr<const Family> family;  // the phonemizer refers to it
  std::optional<Phonemizer> phonemizer;
};

Transcriber::Transcriber(const Options& options)
    : state_(std::make_unique<State>(options.language.empty() ? default_language : options.language,
                                     options)) {}

Transcriber::Transcriber(const std::filesystem::path& path,
                         const std::filesystem::path& voice_folder, const Options& options,
                         Form form) {
  std::unique_ptr<const Family> family = open_family(path, voice_folder);
  const VoiceChoice voice(*family, options);
  state_ = std::make_unique<State>(voice.text_language, options);
  if (form == Form::words) return;
  state_->family = std::move(family);
  state_->phonemizer.emplace(*state_->family, std::make_shared<Espeak>(voice.phoneme_language),
                             options);
}

Transcriber::~Transcriber() = default;

std::string Transcriber::write(std::string_view text) {
  state_->normalizer.write(text);
  return state_->take_lines();
}

std::string Transcriber::finish() {
  state_->normalizer.finish();
  return state_->take_lines();
}

}  // namespace shoal::speech
