// shoal spectrogram: draws a sound file's power over time and frequency.

#include "audio/spectrogram.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include <shoal/image.h>
#include "command.h"
#include "platform/files.h"

namespace shoal::cli {
namespace {

class Spectrogram : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("AUDIO", input_, "A WAV, FLAC, Ogg, MP3 or other sound file").required();
    arguments.add("-o,--output", output_, "The picture").shown_as("FILE.png").required();
    arguments.add("--window", window_, "Samples in each transform; by default, 20 to 40 ms of them")
        .shown_as("N")
        .between(16, 16384);
    arguments.add("--range", range_, "Decibels that the colours span")
        .shown_as("DB")
        .between(10, 200);
    arguments.add_device_options();
  }

  /// Decoding and copying to a GPU take longer than the transforms.
  [[nodiscard]] bool prefers_cpu() const override { return true; }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    files.input(input_);
    files.input_kinds({FileKind::audio});
    files.output("-o", output_, {FileKind::picture});
  }

  void run(Report& report) override {
    if (std::isnan(range_)) throw UsageError("--range: nan is not a number of decibels");
    audio::Reader reader(input_);
    OutputFile file(output_);
    const audio::Spectrogram spectrogram =
        audio::measure_spectrogram(reader, window_ > 0 ? std::optional(window_) : std::nullopt);
    file.write(encode_png(audio::draw_spectrogram(spectrogram, range_)));
    file.commit();

    const std::optional<double> peak = spectrogram.peak_level();
    report.set("seconds", spectrogram.seconds());
    report.set("sample_rate", reader.rate());
    report.set("channels", reader.channels());
    report.set("window", spectrogram.window);
    report.set_json("peak_db", peak ? Json(*peak) : Json());
  }

  std::string input_;
  std::string output_;
  int window_ = 0;
  double range_ = 100;
};

const Registration<Spectrogram> spectrogram_command("spectrogram",
                                                    "Draw a sound file's spectrogram");

}  // namespace
}  // namespace shoal::cli
