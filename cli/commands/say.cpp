#include <shoal/speech.h>

#include <chrono>
#include <cmath>
#include <utility>

#include <algorithm>
#include "audio/writer.h"
#include "base/error.h"
#include "command.h"
#include "commands/say_text.h"
#include "commands/say_timestamps.h"
#include "commands/say_voices.h"
#include "load_models.h"
#include "precision_option.h"
#include "progress.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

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
    arguments.add("-f,--file", file_, "Read the text from a file").shown_as("FILE");
    arguments.add("-o,--output", output_, "The audio file; - is standard output").shown_as("FILE");
    arguments.add("--format", format_, "By default, the file's extension, else wav")
        .one_of({"wav", "flac", "opus", "mp3", "pcm"});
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
    arguments.add("--dry-run", dry_run_, "Print the words that would be spoken");
    arguments.add("--phonemes", phonemes_, "Print the phonemes that would be spoken");
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  [[nodiscard]] bool is_silent() const { return dry_run_ || phonemes_ || list_voices_; }
  [[nodiscard]] bool prefers_cpu() const override { return is_silent(); }

  void list_files(FileGuard& files, const Report& report) override {
    files.input(file_.empty() && !has_text_ ? "-" : file_);
    files.input(lexicon_);
    files.input(model_);
    files.input_kinds({FileKind::text});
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
        has_text_ ? TextSource::of_text(text_) : TextSource::of_file(file_.empty() ? "-" : file_);
    text.check(options_);
    if (is_silent()) {
      transcribe(text, report);
    } else {
      speak(text, report);
    }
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
    fs::path path =
        speech::download(model_.empty() ? default_speech_model : model_, download_progress());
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

  void speak(const TextSource& text, Report& report) const {
    const audio::Format format = audio_format();
    std::optional<TimestampFile> timestamps;
    if (!timestamps_.empty()) timestamps.emplace(timestamps_, timestamp_format(), cue_words_);
    OutputFile file(output_);

    const fs::path path = model_path();
    const Clock::time_point loading = Clock::now();
    const speech::Model model = speech::Model::load(path, voice_folder_, precision_.value());
    const int rate = model.sample_rate();
    const int file_rate = sample_rate_ != 0 ? sample_rate_ : audio::allowed_rate(format, rate);
    audio::Writer writer(audio::sink_of(file), format, rate, file_rate);
    report.set("load_ms", ms_since(loading));

    const Clock::time_point start = Clock::now();
    ProgressBar bar;
    std::int64_t chunks = 0;
    double seconds = 0;
    speech::Stream stream(model, options_, [&](const speech::Chunk& chunk) {
      writer.write(chunk.samples);
      if (chunks++ == 0) report.set("first_audio_ms", ms_since(start));
      if (timestamps) timestamps->add(chunk.words);
      seconds += static_cast<double>(chunk.samples.size()) / rate;
      if (chunks > 1) {
        const auto whole = static_cast<std::int64_t>(seconds);
        bar.show(std::min(chunk.reached.byte, text.size()), text.size(),
                 fmt::format("{}:{:02} of audio", whole / 60, whole % 60));
      }
      return true;
    });
    text.read([&](std::string_view piece) { stream.write(piece); });
    stream.finish();
    writer.finish();
    file.commit();
    if (timestamps) timestamps->commit();

    report.set("wall_ms", ms_since(start));
    report.set("audio_seconds", seconds);
    report.set("sample_rate", file_rate);
    report.set("chunks", chunks);
  }

  std::string text_;
  bool has_text_ = false;
  std::string file_;
  std::string output_;
  std::string format_;
  int sample_rate_ = 0;
  std::string model_;
  std::string voice_folder_;
  std::string lexicon_;
  std::string timestamps_;
  int cue_words_ = 1;
  int seed_ = 0;
  speech::Options options_;
  bool list_voices_ = false;
  bool dry_run_ = false;
  bool phonemes_ = false;
  PrecisionOption precision_{"auto"};
};

const Registration<Say> say_command("say", "Speak a text");

}  // namespace
}  // namespace shoal::cli
