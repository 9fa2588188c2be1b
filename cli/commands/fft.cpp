// shoal fft: the Fourier transform of a .npy file, as numpy.fft gives it.

#include <shoal/fft.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/context.h"
#include "base/dtype.h"
#include "base/error.h"
#include "command.h"
#include "formats/npy/npy.h"

namespace shoal::cli {
namespace {

/// A CPU transforms a smaller file in about the time that a GPU takes to start and receive it.
constexpr std::uintmax_t least_bytes_for_a_gpu = std::uintmax_t{256} << 20U;

/// "2,-1"
template <class Integer>
std::vector<Integer> parse_list(std::string_view option, std::string_view text) {
  std::vector<Integer> list;
  for (const auto word : std::views::split(text, ',')) {
    const auto [stop, error] =
        std::from_chars(word.data(), word.data() + word.size(), list.emplace_back());
    if (error != std::errc() || stop != word.data() + word.size()) {
      throw UsageError(
          fmt::format("{}: \"{}\" is not a list of integers, such as 1,2", option, text));
    }
  }
  return list;
}

class Fft : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("IN", input_, "A .npy file of real or complex numbers").required();
    arguments.add("-o,--output", output_, "The transform").shown_as("OUT.npy").required();
    arguments.add("--axes", axes_, "The axes to transform; negative ones count from the end")
        .shown_as("A,B,...");
    arguments
        .add("-n", lengths_, "The length along each axis; the input is cut or padded with zeros")
        .shown_as("N,...");
    arguments.add("--inverse", inverse_, "The inverse transform");
    arguments.add("--real", real_,
                  "rfft, which halves the last of the axes; with --inverse, irfft");
    arguments.add("--norm", norm_, "Which direction is divided by the length")
        .one_of({"backward", "ortho", "forward"});
    arguments.add_device_options();
  }

  [[nodiscard]] bool prefers_cpu() const override {
    std::error_code unknown;
    return std::filesystem::file_size(input_, unknown) < least_bytes_for_a_gpu || unknown;
  }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    files.input(input_);
    files.input_kinds({FileKind::npy});
    files.output("-o", output_, {FileKind::npy});
  }

  void run(Report& report) override {
    const Axes axes = parse_list<int>("--axes", axes_);
    const Shape lengths = parse_list<std::int64_t>("-n", lengths_);
    if (axes.empty()) throw UsageError("--axes: the list is empty");
    if (!lengths.empty() && lengths.size() != axes.size()) {
      throw UsageError(
          fmt::format("-n {} needs one length for each of --axes {}", lengths_, axes_));
    }
    for (const std::int64_t length : lengths) {
      if (length < 1) fail("-n: a length must be at least 1, but is {}", length);
    }

    OutputFile file(output_);
    const Array result = transform(load_npy(input_), lengths, axes);
    NpyContents contents(result);
    contents.mark();  // so that the next run may replace it, though it looks like an input
    write_npy(file, contents);
    file.commit();
    report.set("dtype", name_of(result.dtype()));
    report.set_json("shape", result.shape());
  }

  /// The types are NumPy's: integers become f64, and f16 survives only irfft along one axis.
  [[nodiscard]] Array transform(const Array& x, const Shape& lengths, const Axes& axes) const {
    const auto function =
        real_ ? (inverse_ ? fft::irfftn : fft::rfftn) : (inverse_ ? fft::ifftn : fft::fftn);
    const fft::Norm norm = norm_ == "ortho"     ? fft::Norm::ortho
                           : norm_ == "forward" ? fft::Norm::forward
                                                : fft::Norm::backward;
    const bool inexact = is_float(x.dtype()) || is_complex(x.dtype());
    const Array result = in_context(
        input_, [&] { return function(inexact ? x : astype(x, DType::f64), lengths, axes, norm); });
    const bool stays_half = x.dtype() == DType::f16 && real_ && inverse_ && axes.size() == 1;
    return stays_half ? astype(result, DType::f16) : result;
  }

  std::string input_;
  std::string output_;
  std::string axes_ = "-1";
  std::string lengths_;
  bool inverse_ = false;
  bool real_ = false;
  std::string norm_ = "backward";
};

const Registration<Fft> fft_command("fft", "Fourier transform of a .npy file");

}  // namespace
}  // namespace shoal::cli
