#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <shoal/speech.h>

#include "audio/writer.h"
#include "casters.h"
#include "working.h"

SHOAL_CHOICES(shoal::audio::Format, "'wav', 'flac', 'opus', 'mp3', 'pcm'");

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace speech;

/// A stream that hands over its chunks after each piece of text.
class Speaking {
 public:
  Speaking(const Model& model, const Options& options)
      : stream_(model, options, [this](const Chunk& chunk) {
          check_signals();
          chunks_.push_back(chunk);
          return true;
        }) {}

  std::vector<Chunk> write(std::string_view text) {
    stream_.write(text);
    return std::exchange(chunks_, {});
  }

  std::vector<Chunk> finish() {
    stream_.finish();
    return std::exchange(chunks_, {});
  }

 private:
  std::vector<Chunk> chunks_;
  Stream stream_;
};

auto voices_of(const Model& model) {
  std::vector<std::tuple<std::string, std::string, std::string>> voices;
  for (const Voice& voice : model.voices()) {
    voices.emplace_back(voice.name, voice.alias, voice.language);
  }
  return voices;
}

auto words_of(const Chunk& chunk) {
  std::vector<std::tuple<std::string, double, double, std::int64_t, std::int64_t>> words;
  for (const Word& word : chunk.words) {
    words.emplace_back(word.text, word.start, word.end, word.from.character, word.to.character);
  }
  return words;
}

using Samples = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void save_audio(const std::filesystem::path& path, const Samples& samples, int rate,
                audio::Format format) {
  OutputFile file(path);
  audio::Writer writer(audio::sink_of(file), format, rate, audio::allowed_rate(format, rate));
  writer.write({samples.data(), samples.size()});
  writer.finish();
  file.commit();
}

}  // namespace

void bind_speech(nb::module_& module) {
  nb::class_<Model>(module, "SpeechModel")
      .def_static("load", &Model::load, working)
      .def_prop_ro("sample_rate", &Model::sample_rate)
      .def_prop_ro("voices", voices_of);
  nb::class_<Options>(module, "SpeechOptions")
      .def(nb::init<std::string, std::string, double, std::uint64_t, Lexicon, bool, bool>(),
           "voice"_a, "language"_a, "speed"_a, "seed"_a, "lexicon"_a, "read_emoji"_a,
           "time_words"_a);
  nb::class_<Chunk>(module, "SpeechChunk")
      .def_prop_ro("samples",
                   [](const Chunk& chunk) {
                     return nb::bytes(chunk.samples.data(), chunk.samples.size() * sizeof(float));
                   })
      .def_prop_ro("words", words_of);
  nb::class_<Speaking>(module, "Speaking")
      .def(nb::init<const Model&, const Options&>(), working)
      .def("write", &Speaking::write, working)
      .def("finish", &Speaking::finish, working);
  module.def("save_audio", save_audio, working);
}

}  // namespace shoal::python
