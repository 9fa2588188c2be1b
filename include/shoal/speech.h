#pragma once

#include <shoal/precision.h>

#include <shoal/hub.h>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal::speech {

struct Voice {
  std::string name;
  std::string alias;     ///< another name for it, or empty
  std::string language;  ///< such as "en-us"
};

/// How to say a word or phrase: a respelling such as "engine ex", or IPA between slashes.
using Lexicon = std::map<std::string, std::string>;

/// Reads lines of the form `nginx = engine ex`.
Lexicon load_lexicon(const std::filesystem::path& path);

inline constexpr double min_speed = 0.25;
inline constexpr double max_speed = 4;

struct Options {
  std::string voice;     ///< a name, or a mix such as "af_bella:2,af_sky"; empty for the default
  std::string language;  ///< one of espeak-ng's, in place of the voice's own
  double speed = 1;
  std::uint64_t seed = 0;  ///< speaking reseeds the calling thread's random numbers from this
  Lexicon lexicon;
  bool read_emoji = false;  ///< says their names
  bool time_words = false;
  /// To go on after an interruption: so many chunks are neither made nor given. The rest sound as
  /// they would have, and words are timed from the first of them.
  std::int64_t skip_chunks = 0;
};

/// A place in the text, as it was given.
struct Position {
  std::int64_t byte = 0;
  std::int64_t character = 0;  ///< in code points
};

/// A written word with its punctuation, or several that are read as one, such as "$5 million".
struct Word {
  std::string text;
  Position from;
  Position to;
  double start = 0;  ///< in seconds from the start of the speech
  double end = 0;
};

/// A sentence, or part of a long one, and the pause after it.
struct Chunk {
  std::vector<float> samples;  ///< mono, where full scale is 1
  std::vector<Word> words;     ///< those that end in it, if `Options::time_words` is set
  Position reached;            ///< the text before this has been spoken
};

/// Returns whether to go on.
using Listener = std::function<bool(const Chunk&)>;

/// Kitten TTS, Kokoro or a Piper voice. It runs on the current device, and needs the program
/// espeak-ng. Copies share their network, and threads may share a model.
class Model {
 public:
  /// `path` is the model's folder, as its makers publish it, or an ONNX file in that folder.
  /// Kokoro's voices are taken from `voice_folder`, if it is given.
  static Model load(const std::filesystem::path& path,
                    const std::filesystem::path& voice_folder = {},
                    Precision precision = Precision::automatic);

  [[nodiscard]] int sample_rate() const;
  /// The default comes first.
  [[nodiscard]] const std::vector<Voice>& voices() const;

  /// All of the speech at once.
  [[nodiscard]] Chunk say(std::string_view text, const Options& options = {}) const;

 private:
  friend class Stream;
  struct Loaded;
  explicit Model(std::shared_ptr<Loaded> loaded) : loaded_(std::move(loaded)) {}
  std::shared_ptr<Loaded> loaded_;
};

/// The path for `Model::load`, downloaded unless it is local or cached.
std::filesystem::path download(const std::string& model, const hub::Progress& progress = {});

/// The voices of the model at `path`, as `Model::voices` has them, without reading its network.
std::vector<Voice> list_voices(const std::filesystem::path& path,
                               const std::filesystem::path& voice_folder = {});

/// Every voice in the index of Piper's repository. Each is a model of its own.
std::vector<Voice> piper_voices(const hub::Progress& progress = {});

/// The index of the voice with that name or alias, in any letter case.
std::optional<std::size_t> find_voice(const std::vector<Voice>& voices, std::string_view name);

/// Throws unless `voice`, as `Options` has it, is one of `voices` or a mix of them.
void check_voice(const std::vector<Voice>& voices, std::string_view voice);

/// Takes UTF-8 text in pieces, which may be cut anywhere.
using TextSink = std::function<void(std::string_view)>;

/// Throws now for a text that speaking would refuse later: one that is not UTF-8, or has nothing to
/// say. `read` gives the whole text to its argument.
void check_text(const std::function<void(const TextSink&)>& read, const Options& options = {});

/// Speaks text of any length as it arrives, in bounded memory. The listener is called from within
/// `write` and `finish`, which do nothing and return false once it has declined to go on.
class Stream {
 public:
  Stream(const Model& model, const Options& options, Listener listener);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Speaks the sentences that `text` completes. It is UTF-8, and may be cut anywhere.
  bool write(std::string_view text);

  /// Speaks the rest. Throws if the whole text had nothing to say.
  bool finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Shows what a `Stream` would say, without running a network.
class Transcriber {
 public:
  enum class Form : std::uint8_t {
    words,     ///< a line for each sentence, with numbers and signs spelt out
    phonemes,  ///< a line for each run of the network, in the model's own symbols
  };

  /// Gives words, in `options.language` or else in English.
  explicit Transcriber(const Options& options = {});
  /// For the model that `Model::load` would find.
  Transcriber(const std::filesystem::path& path, const std::filesystem::path& voice_folder,
              const Options& options, Form form);
  ~Transcriber();
  Transcriber(const Transcriber&) = delete;
  Transcriber& operator=(const Transcriber&) = delete;

  /// The lines that `text` completes.
  std::string write(std::string_view text);
  /// The rest. Throws if the whole text had nothing to say.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::speech
#pragma GCC visibility pop
