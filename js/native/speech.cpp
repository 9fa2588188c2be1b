// The calls of shoal/speech.

#include <shoal/speech.h>

#include "models.h"

namespace shoal::web {
namespace {

val describe_voice(const speech::Voice& voice) {
  return object_of("name", voice.name, "alias", voice.alias, "language", voice.language);
}

val describe_word(const speech::Word& word) {
  return object_of("text", word.text, "from", word.from.character, "to", word.to.character, "start",
                   word.start, "end", word.end);
}

val load(const val& request) {
  const Precision precision = precision_of(request, Precision::automatic);
  std::string voices;
  read_option(request, "voices", voices);
  const auto model =
      speech::Model::load(locate_model(request, speech::download), voices, precision);
  objects()[get<int>(request, "id")] = model;
  return object_of("sampleRate", model.sample_rate(), "voices",
                   to_list(model.voices(), describe_voice));
}

speech::Options options_from(const val& given) {
  speech::Options options;
  read_option(given, "voice", options.voice);
  read_option(given, "language", options.language);
  read_option(given, "speed", options.speed);
  read_option(given, "seed", options.seed);
  read_option(given, "timeWords", options.time_words);
  std::vector<std::vector<std::string>> entries;
  read_option(given, "lexicon", entries);
  for (const auto& entry : entries) options.lexicon[entry.at(0)] = entry.at(1);
  return options;
}

val speak(const val& request) {
  const auto send = [](const speech::Chunk& chunk) {
    return report(object_of("bytes", to_bytes(std::as_bytes(std::span(chunk.samples))), "words",
                            to_list(chunk.words, describe_word)));
  };
  speech::Stream stream(object<speech::Model>(request["id"]), options_from(request), send);
  if (stream.write(get<std::string>(request, "text"))) stream.finish();
  return val::undefined();
}

}  // namespace

std::map<std::string, Handler> module_calls() { return {{"load", load}, {"speak", speak}}; }

}  // namespace shoal::web
