#include <shoal/device.h>
#include <shoal/random.h>
#include <shoal/speech.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <utility>

#include "base/error.h"
#include "runtime/thread_mode.h"
#include "speech/models/network.h"
#include "speech/silence.h"
#include "speech/text/phonemizer.h"
#include "speech/voice_choice.h"

namespace shoal::speech {
namespace {

/// Text is read this much at a time, so that a long one starts as soon as a short one.
constexpr std::size_t slice_bytes = 256;

/// Silence in seconds, on top of the margins that trimming leaves.
constexpr double paragraph_pause = 0.35;
constexpr double sentence_pause = 0.25;
constexpr double clause_pause = 0.08;

/// The networks start a sound during the token before its own. That token may be a long silence.
constexpr double max_head_start = 0.12;

double pause_after(char32_t mark) {
  if (mark == 0) return 0;
  return pause_marks.find(mark) >= pause_marks.find('.') ? sentence_pause : clause_pause;
}

struct Planned {
  Script script;
  std::vector<Utterance> utterances;
};

/// One run of the network.
struct Take {
  Tokens tokens;
  Sound sound;
};

/// A sentence whose sound is on its way.
struct Started : Planned {
  /// For each utterance. One with no symbols has none.
  std::vector<std::shared_future<Take>> takes = {};
  /// Works through them on another thread, if they are not left to be made when they are needed.
  std::future<void> worker = {};
  std::size_t skipped = 0;  ///< how many of its first utterances
};

double checked_speed(double speed) {
  if (speed >= min_speed && speed <= max_speed) return speed;
  fail("the speed must be from {} to {}, not {}", min_speed, max_speed, speed);
}

}  // namespace

struct Model::Loaded {
  Loaded(std::unique_ptr<const Family> opened, Precision precision)
      : family(std::move(opened)), network(*family, precision) {}

  std::unique_ptr<const Family> family;
  Network network;
  EspeakPool espeak;
  std::atomic<bool> has_had_stream = false;
  std::atomic<bool> has_run = false;
};

class Stream::State {
 public:
  State(const Model& model, const Options& options, Listener listener)
      : model_(model.loaded_),
        family_(*model_->family),
        speed_(checked_speed(options.speed)),
        voice_(family_, options),
        speaker_(family_.speaker(voice_.mix)),
        phonemizer_(family_, model_->espeak.borrow(voice_.phoneme_language), options),
        normalizer_(voice_.text_language, options),
        listener_(std::move(listener)),
        seed_(options.seed),
        to_skip_(options.skip_chunks),
        time_words_(options.time_words) {
    if (time_words_ && !model_->network.has_durations()) {
      unsupported("{} does not show how long its phonemes last, so words cannot be timed",
                  family_.network.string());
    }
    if (!model_->has_had_stream.exchange(true)) weights_ = model_->network.read_ahead();
  }

  /// Each sentence goes through espeak-ng while the network says those before it.
  bool write(std::string_view text) {
    if (stopped_) return false;
    stopped_ = true;  // stays so after an exception
    const auto plan_next = [&] { return plan(text); };
    std::deque<Started> started;
    const auto speak_all_but = [&](std::size_t count) {
      for (; started.size() > count; started.pop_front()) {
        if (!speak(started.front())) return false;
      }
      return true;
    };
    for (std::optional<Planned> next = plan_next(); next;) {
      auto coming =
          std::async(has_event_loop ? std::launch::deferred : std::launch::async, plan_next);
      const std::size_t ahead = sentences_ahead();
      started.push_back(start(std::move(*next), ahead > 0));
      if (!speak_all_but(ahead)) return false;
      try {
        next = coming.get();
      } catch (const Error&) {
        if (!speak_all_but(0)) return false;
        throw;
      }
    }
    if (!speak_all_but(0)) return false;
    stopped_ = false;
    return true;
  }

  bool finish() {
    if (stopped_) return false;
    normalizer_.finish();
    if (!write("")) return false;
    if (runs_ == 0) refuse_unspeakable_text();
    return true;
  }

 private:
  /// Takes as much of `text` as the next sentence needs.
  std::optional<Planned> plan(std::string_view& text) {
    std::optional<Script> script = normalizer_.take();
    while (!script && !text.empty()) {
      normalizer_.write(text.substr(0, slice_bytes));
      text.remove_prefix(std::min(slice_bytes, text.size()));
      script = normalizer_.take();
    }
    if (!script) return std::nullopt;
    std::vector<Utterance> utterances = phonemizer_.phonemize(*script);
    return Planned{std::move(*script), std::move(utterances)};
  }

  /// A large GPU says a sentence faster than one thread plans it. On an H200, three ahead were the
  /// fastest. The first goes alone, so that nothing delays it.
  [[nodiscard]] std::size_t sentences_ahead() const {
    return samples_made_ > 0 && thread_count() > 1 && current_device().info().id != "cpu" ? 3 : 0;
  }

  Started start(Planned sentence, bool in_background) {
    Started started{std::move(sentence)};
    for (const Utterance& utterance : started.utterances) {
      std::shared_future<Take>& take = started.takes.emplace_back();
      if (to_skip_ > 0) {
        --to_skip_;
        ++started.skipped;
        runs_ += utterance.symbols.empty() ? 0 : 1;
        continue;
      }
      if (utterance.symbols.empty()) continue;
      // A seed for each run makes the sound independent of its thread, and of what else that does.
      take = std::async(std::launch::deferred, &State::record, this, utterance,
                        seed_ + runs_++ * 0x9E3779B97F4A7C15, current_device());
    }
    if (!in_background) return started;
    started.worker = std::async(std::launch::async, [takes = started.takes] {
      for (const std::shared_future<Take>& take : takes) {
        if (take.valid()) take.wait();
      }
    });
    return started;
  }

  [[nodiscard]] Take record(const Utterance& utterance, std::uint64_t seed, Device device) const {
    const DeviceScope scope(device);
    Tokens tokens = family_.tokenize(utterance.symbols);
    random::seed(seed);
    std::optional<Hurrying> hurrying;
    if (!model_->has_run.exchange(true)) hurrying.emplace();
    Sound sound = model_->network.run(
        speaker_(tokens, utterance.characters, static_cast<float>(speed_)), time_words_);
    return {std::move(tokens), std::move(sound)};
  }

  bool speak(Started& sentence) {
    std::vector<Word>& written = sentence.script.written;
    std::size_t timed = 0;
    std::size_t done = 0;
    double lead = sentence.script.starts_paragraph && has_begun_ ? paragraph_pause : 0;
    auto take = sentence.takes.begin();
    for (const Utterance& utterance : sentence.utterances) {
      has_begun_ = has_begun_ || !utterance.symbols.empty();
      if (std::cmp_less(take - sentence.takes.begin(), sentence.skipped)) {
        ++take;
        lead = 0;
        timed = done = utterance.written_done;
        continue;
      }
      Chunk chunk;
      add_silence(chunk, std::exchange(lead, 0));
      const std::vector<double> times = add_sound(chunk, utterance, std::exchange(*take++, {}));
      for (const Utterance::Span& word : utterance.words) {
        if (word.written >= timed) written[word.written].start = times[word.from];
        written[word.written].end = times[word.to];
        timed = word.written + 1;
      }
      if (time_words_) {
        chunk.words.assign(written.begin() + done, written.begin() + utterance.written_done);
      }
      done = utterance.written_done;
      chunk.reached = done < written.size() ? written[done].from : written.back().to;
      samples_made_ += chunk.samples.size();
      if (!listener_(chunk)) return false;
      if (!utterance.symbols.empty()) weights_.clear();
    }
    return true;
  }

  /// Returns when each symbol starts and the last one ends, if words are timed.
  std::vector<double> add_sound(Chunk& chunk, const Utterance& utterance,
                                const std::shared_future<Take>& take) {
    const double rate = family_.sample_rate;
    const auto start = static_cast<double>(samples_made_ + chunk.samples.size());
    if (utterance.symbols.empty()) return {start / rate};

    const Tokens& tokens = take.get().tokens;
    Sound sound = take.get().sound;
    const auto dropped = static_cast<double>(trim_silence(sound.samples, family_.sample_rate));
    chunk.samples.insert(chunk.samples.end(), sound.samples.begin(), sound.samples.end());
    add_silence(chunk, pause_after(utterance.pause));
    if (!time_words_) return {};

    if (sound.token_starts.size() != tokens.ids.size() + 1) {
      unsupported("{} does not give a duration for each token", family_.network.string());
    }
    std::vector<double> times(tokens.starts.size());
    std::ranges::transform(tokens.starts, times.begin(), [&](std::size_t token) {
      const auto length = static_cast<double>(sound.samples.size());
      const double onset = std::max(sound.token_starts[std::max<std::size_t>(token, 1) - 1],
                                    sound.token_starts[token] - max_head_start * rate / speed_);
      return (start + std::clamp(onset - dropped, 0.0, length)) / rate;
    });
    return times;
  }

  void add_silence(Chunk& chunk, double seconds) const {
    const auto count = static_cast<std::size_t>(seconds / speed_ * family_.sample_rate);
    chunk.samples.resize(chunk.samples.size() + count);
  }

  std::shared_ptr<Model::Loaded> model_;
  const Family& family_;
  double speed_;
  VoiceChoice voice_;
  Speaker speaker_;
  Phonemizer phonemizer_;  // before the normaliser, so that espeak-ng starts while that is made
  Normalizer normalizer_;
  Listener listener_;
  std::uint64_t seed_;
  std::int64_t to_skip_;
  bool time_words_;
  /// The host's copies, until the first run has taken them to a GPU.
  std::vector<Memory> weights_;
  std::uint64_t runs_ = 0;
  std::size_t samples_made_ = 0;
  bool has_begun_ = false;
  bool stopped_ = false;
};

Stream::Stream(const Model& model, const Options& options, Listener listener)
    : state_(std::make_unique<State>(model, options, std::move(listener))) {}
Stream::~Stream() = default;

bool Stream::write(std::string_view text) { return state_->write(text); }
bool Stream::finish() { return state_->finish(); }

Model Model::load(const std::filesystem::path& path, const std::filesystem::path& voice_folder,
                  Precision precision) {
  return Model(std::make_shared<Loaded>(open_family(path, voice_folder), precision));
}

int Model::sample_rate() const { return loaded_->family->sample_rate; }
const std::vector<Voice>& Model::voices() const { return loaded_->family->voices; }

Chunk Model::say(std::string_view text, const Options& options) const {
  Chunk all;
  Stream stream(*this, options, [&](const Chunk& chunk) {
    all.samples.insert(all.samples.end(), chunk.samples.begin(), chunk.samples.end());
    all.words.insert(all.words.end(), chunk.words.begin(), chunk.words.end());
    all.reached = chunk.reached;
    return true;
  });
  stream.write(text);
  stream.finish();
  return all;
}

}  // namespace shoal::speech
