#include <shoal/speech.h>

#include <xxhash.h>

#include <chrono>
#include <cmath>
#include <utility>

#include <algorithm>
#include "base/error.h"
#include "command.h"
#include "commands/say_journal.h"
#include "commands/say_output.h"
#include "commands/say_pdf.h"
#include "commands/say_text.h"
#include "commands/say_voices.h"
#include "load_models.h"
#include "precision_option.h"
#include "progress.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// About four minutes of speech. A shorter text is soon spoken again.
constexpr std::int64_t min_resumable_bytes = 4096;

/// Shows how far the speech has come, and the time left at this run's pace.
class SpeechProgress {
 public:
  explicit SpeechProgress(std::int64_t text_bytes) : total_(text_bytes) {}

  void show(std::int64_t reached, double audio_seconds) {
    // The first chunk includes loading and compiling.
    if (first_ < 0) {
      first_ = reached;
      start_ = Clock::now();
      return;
    }
    std::string label = format_duration(std::floor(audio_seconds)) + " of audio";
    if (reached > first_ && reached < total_) {
      const std::chrono::duration<double> spent = Clock::now() - start_;
      const double share =
          static_cast<double>(total_ - reached) / static_cast<double>(reached - first_);
      label += ", " + format_duration(std::ceil(spent.count() * share)) + " left";
    }
    bar_.show(std::min(reached, total_), total_, label);
  }

 private:
  ProgressBar bar_;
  std::int64_t total_;
  std::int64_t first_ = -1;
  Clock::time_point start_;
};

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// "wav" for OUT.WAV.
std::string format_named_by(const fs::path& path) {
  return path.has_extension() ? extension_of(path).substr(1) : "";
}

class Say : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("TEXT", text_, "What to say; by default, standard input").noting(has_text_);
    arguments.add("-f,--file", file_, "Read text, Markdown, HTML, EPUB or PDF").shown_as("FILE");
    arguments.add("-o,--output", output_, "The audio file; - is standard output").shown_as("FILE");
    arguments.add("--format", format_, "By default, the file's extension, else wav")
        .one_of({"wav", "flac", "opus", "mp3", "pcm"});
    arguments.add("--split-chapters", split_chapters_, "Write each chapter to a file of its own");
    arguments.add("--sample-rate", sample_rate_, "By default, the model's")
        .shown_as("HZ")
        .between(8000, 192'000);
    arguments
        .add("--model", model_,
             fmt::format("A short name, a repository or a folder; by default, {}",
                         default_speech_model))
        .shown_as("M");
    arguments.add("--voice", options_.voice, "A voice, or a mix such as af_bella:2,af_sky")
        .shown_as("V");
    arguments.add("--list-voices", list_voices_, "List the model's voices, or all of Piper's");
    arguments.add("--voice-folder", voice_folder_, "Where Kokoro's voices are").shown_as("DIR");
    arguments.add("--language", options_.language, "An espeak-ng language, in place of the voice's")
        .shown_as("CODE");
    arguments.add("--speed", options_.speed, "From 0.25 to 4").shown_as("X");
    arguments.add("--seed", seed_, "Picks one of the ways to say it").shown_as("N");
    arguments.add("--lexicon", lexicon_, "Lines of `word = respelling` or `word = /IPA/`")
        .shown_as("FILE");
    arguments.add("--read-emoji", options_.read_emoji, "Say the names of emoji");
    arguments.add("--timestamps", timestamps_, "Write each word's time: .json, .srt or .vtt")
        .shown_as("FILE");
    arguments.add("--cue-words", cue_words_, "The most words in a subtitle")
        .shown_as("N")
        .between(1, 1000);
    if constexpr (SHOAL_HAS_OCR) {
      arguments.add("--ocr-model", ocr_model_, "The OCR model for a PDF's scanned pages")
          .shown_as("M");
    }
    arguments.add("--dry-run", dry_run_, "Print the words that would be spoken");
    arguments.add("--phonemes", phonemes_, "Print the phonemes that would be spoken");
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  [[nodiscard]] bool is_silent() const { return dry_run_ || phonemes_ || list_voices_; }
  [[nodiscard]] bool prefers_cpu() const override { return is_silent(); }

  void wait_for(const OpeningDevice& device) override {
    device_ = &device;
    if (is_silent()) device.wait();
  }

  void list_files(FileGuard& files, const Report& report) override {
    guard_ = &files;
    files.input(file_.empty() && !has_text_ ? "-" : file_);
    files.input(lexicon_);
    files.input(model_);
    files.input_kinds({FileKind::text, FileKind::pdf});
    if (is_silent()) {
      if (!report.wanted()) files.output("the listing", "-");
      return;
    }
    files.output("-o", output_, {FileKind::audio});
    files.output("--timestamps", timestamps_);
  }

  void run(Report& report) override {
    check_usage();
    if (model_.empty() && hub::is_piper_voice(options_.voice)) {
      model_ = std::exchange(options_.voice, "");
    }
    if (list_voices_) return list_voices(voices(), report);
    options_.seed = seed_;
    options_.time_words = !timestamps_.empty();
    if (!lexicon_.empty()) options_.lexicon = speech::load_lexicon(lexicon_);
    const TextSource text =
        has_text_ ? TextSource::of_text(text_)
                  : TextSource::of_file(file_.empty() ? "-" : file_, [&] { return pdf_text(); });
    text.check(options_);
    if (is_silent()) {
      transcribe(text, report);
    } else {
      speak(text, report);
    }
  }

  [[nodiscard]] std::string pdf_text() const {
    if constexpr (SHOAL_HAS_OCR) {
      // Reading may take long, so a mistake in the output should be told first.
      if (!is_silent()) std::ignore = audio_format();
      return read_pdf(file_, ocr_model_, precision_.value());
    }
    unsupported("{} is a PDF, and this Shoal was built without its component \"ocr\"", file_);
  }

  void check_usage() const {
    if (has_text_ && !file_.empty()) throw UsageError("give either TEXT or -f FILE, not both");
    if (std::isnan(options_.speed) || options_.speed < speech::min_speed ||
        options_.speed > speech::max_speed) {
      throw UsageError(fmt::format("--speed must be from {} to {}, not {}", speech::min_speed,
                                   speech::max_speed, options_.speed));
    }
    if (is_silent()) return;
    if (output_.empty()) throw UsageError("name the audio file with -o, such as -o speech.wav");
    if (split_chapters_ && (output_ == "-" || timestamps_ == "-")) {
      throw UsageError("--split-chapters needs a name for its files, such as -o book.mp3");
    }
    if (output_ == "-" && is_terminal(stdout)) {
      throw UsageError("-o - would write audio to the terminal; pipe it to a player");
    }
  }

  [[nodiscard]] audio::Format audio_format() const {
    using enum audio::Format;
    static const std::map<std::string, audio::Format> formats = {
        {"", wav},     {"wav", wav}, {"flac", flac}, {"opus", opus},
        {"ogg", opus}, {"mp3", mp3}, {"pcm", pcm},   {"raw", pcm}};
    const auto found = formats.find(format_.empty() ? format_named_by(output_) : format_);
    if (found == formats.end()) {
      throw UsageError(output_ + " does not end in .wav, .flac, .opus, .mp3 or .pcm; see --format");
    }
    const int allowed = audio::allowed_rate(found->second, sample_rate_);
    if (sample_rate_ != 0 && allowed != sample_rate_) {
      throw UsageError(fmt::format("{} cannot have a sample rate of {}; it can have {}",
                                   found->first, sample_rate_, allowed));
    }
    return found->second;
  }

  [[nodiscard]] TimestampFile::Format timestamp_format() const {
    const std::string extension = format_named_by(timestamps_);
    if (extension == "srt") return TimestampFile::Format::srt;
    if (extension == "vtt") return TimestampFile::Format::vtt;
    if (extension == "json" || extension.empty()) return TimestampFile::Format::json;
    throw UsageError(timestamps_ + " does not end in .json, .srt or .vtt");
  }

  [[nodiscard]] fs::path model_path() const {
    // A device that cannot be opened should be told of before a long download.
    const auto progress = [this, show = download_progress()](auto... how_far) {
      device_->wait();
      if (show) show(how_far...);
    };
    fs::path path = speech::download(model_.empty() ? default_speech_model : model_, progress);
    if (model_.empty() && !options_.voice.empty())
      check_voice(speech::list_voices(path, voice_folder_));
    return path;
  }

  /// A voice of another model is a likely mistake when none was named.
  void check_voice(const std::vector<speech::Voice>& voices) const try {
    speech::check_voice(voices, options_.voice);
  } catch (const Error& error) {
    fail("{}\n--list-voices shows Piper's others. Kitten's and Kokoro's need --model.",
         error.what());
  }

  [[nodiscard]] std::vector<speech::Voice> voices() const {
    if (!model_.empty()) return speech::list_voices(model_path(), voice_folder_);
    std::vector<speech::Voice> all = speech::piper_voices(download_progress());
    std::ranges::stable_partition(
        all, [](const auto& voice) { return voice.name == default_speech_model; });
    return all;
  }

  [[nodiscard]] speech::Transcriber open_transcriber() const {
    if (!phonemes_ && model_.empty() && options_.voice.empty())
      return speech::Transcriber(options_);
    using enum speech::Transcriber::Form;
    return {model_path(), voice_folder_, options_, phonemes_ ? phonemes : words};
  }

  void transcribe(const TextSource& text, Report& report) const {
    speech::Transcriber transcriber = open_transcriber();
    std::string lines;
    OutputFile output("-");
    const auto print = [&](const std::string& more) {
      lines += more;
      if (!report.wanted()) output.write(std::exchange(lines, ""));
    };
    text.read([&](std::string_view piece) { print(transcriber.write(piece)); });
    print(transcriber.finish());
    report.set(phonemes_ ? "phonemes" : "text", lines);
  }

  /// Of all that decides the chunks.
  [[nodiscard]] std::uint64_t fingerprint(const TextSource& text, const fs::path& model) const {
    const std::string settings = fmt::format(
        "{}\n{}\n{}\n{}\n{}\n{} {} {} {}\n", SHOAL_VERSION, fs::weakly_canonical(model).string(),
        voice_folder_, options_.voice, options_.language, options_.speed, options_.seed,
        options_.read_emoji, options_.time_words);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                         XXH3_freeState);
    if (XXH3_64bits_reset(state.get()) != XXH_OK) throw std::bad_alloc();
    const auto add = [&](std::string_view bytes) {
      XXH3_64bits_update(state.get(), bytes.data(), bytes.size());
    };
    add(settings);
    for (const auto& [word, sound] : options_.lexicon) add(fmt::format("{}={}\n", word, sound));
    text.read(add);
    return XXH3_64bits_digest(state.get());
  }

  [[nodiscard]] SpeechOutput::Settings output_settings(const TextSource& text) const {
    SpeechOutput::Settings settings{output_,
                                    audio_format(),
                                    sample_rate_,
                                    timestamps_,
                                    {timestamp_format(), cue_words_, !text.is_extracted()},
                                    text.chapters(),
                                    split_chapters_};
    if (split_chapters_ && settings.chapters.empty()) {
      fail(
          "no chapters were found; --split-chapters needs a file with a table of contents, "
          "headings, or lines such as \"Chapter 1\"");
    }
    return settings;
  }

  void speak(const TextSource& text, Report& report) const {
    SpeechOutput output(output_settings(text), *guard_);
    const fs::path path = model_path();
    const Clock::time_point loading = Clock::now();
    const speech::Model model = speech::Model::load(path, voice_folder_, precision_.value());
    const int file_rate = output.set_rate(model.sample_rate());
    report.set("load_ms", ms_since(loading));

    const Clock::time_point loaded = Clock::now();
    const auto start = [&] { return std::max(loaded, device_->opened_at().value_or(loaded)); };
    speech::Options options = options_;
    std::optional<SpeechJournal> journal;
    if (text.is_repeatable() && text.size() >= min_resumable_bytes && !output.is_stream()) {
      journal.emplace(output_, fingerprint(text, path));
      journal->replay([&](const speech::Chunk& chunk) {
        if (options.skip_chunks++ == 0) notice("resuming the run that was interrupted");
        output.add(chunk);
      });
    }

    const double resumed_seconds = output.seconds();
    SpeechProgress progress(text.size());
    std::int64_t chunks = options.skip_chunks;
    speech::Stream stream(model, options, [&](speech::Chunk chunk) {
      for (speech::Word& word : chunk.words) {
        word.start += resumed_seconds;
        word.end += resumed_seconds;
      }
      if (journal) journal->add(chunk);
      output.add(chunk);
      if (chunks++ == options.skip_chunks) {
        report.set("first_audio_ms", ms_since(start()));
        if (const auto opened = device_->opened_at())
          report.set("open_to_audio_ms", ms_since(*opened));
      }
      progress.show(chunk.reached.byte, output.seconds());
      return true;
    });
    // A device that cannot be opened should be told of before a wait for the text.
    if (!text.is_repeatable()) device_->wait();
    text.read([&](std::string_view piece) { stream.write(piece); });
    stream.finish();
    output.finish();
    if (journal) journal->remove();

    report.set("wall_ms", ms_since(start()));
    report.set("audio_seconds", output.seconds());
    report.set("sample_rate", file_rate);
    report.set("chunks", chunks);
    report.set("resumed_chunks", options.skip_chunks);
    report.set("chapters", output.chapter_count());
  }

  std::string text_;
  bool has_text_ = false;
  std::string file_;
  std::string output_;
  std::string format_;
  int sample_rate_ = 0;
  std::string model_;
  std::string voice_folder_;
  std::string ocr_model_;
  std::string lexicon_;
  std::string timestamps_;
  int cue_words_ = 1;
  int seed_ = 0;
  speech::Options options_;
  bool list_voices_ = false;
  bool split_chapters_ = false;
  bool dry_run_ = false;
  bool phonemes_ = false;
  PrecisionOption precision_{"auto"};
  const FileGuard* guard_ = nullptr;
  const OpeningDevice* device_ = nullptr;
};

const Registration<Say> say_command("say", "Speak a text");

}  // namespace
}  // namespace shoal::cli
