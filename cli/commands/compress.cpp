// shoal compress: a .npy or raw file to a .shz stream.

#include <shoal/device.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include <numeric>
#include "base/context.h"
#include "base/shape.h"
#include "command.h"
#include "commands/compress_options.h"
#include "formats/npy/npy.h"
#include "input_file.h"

namespace shoal::cli {
namespace {

double number_in(std::string_view option, const std::string& text) {
  if (const auto number = parse_number<double>(text)) return *number;
  throw UsageError(fmt::format("{}: \"{}\" is not a number", option, text));
}

/// "100,500,500" or "100x500x500"
Shape shape_in(const std::string& text) {
  std::string list = lower_case(text);
  std::ranges::replace(list, 'x', ',');
  Shape shape;
  for (const auto word : std::views::split(list, ',')) {
    shape.push_back(parse_number<std::int64_t>({word.data(), word.size()}).value_or(-1));
    if (shape.back() < 0) {
      throw UsageError(
          fmt::format("--shape: \"{}\" is not a list of lengths, such as 100,500", text));
    }
  }
  return shape;
}

class Compress : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("IN", input_, "A .npy file of f32 or f64, or raw values with --shape and --dtype")
        .required();
    arguments.add("-o,--output", output_, "The stream").shown_as("OUT.shz").required();
    arguments.add("--abs", absolute_, "No cell is off by more than E").shown_as("E");
    arguments.add("--rel", relative_, "No cell is off by more than E x (max - min)").shown_as("E");
    arguments.add("--psnr", psnr_, "The peak signal-to-noise ratio is at least DB").shown_as("DB");
    arguments.add("--lossless", lossless_, "Every bit comes back");
    arguments.add("--fill", fill_, "A value that marks missing cells, which come back exactly")
        .shown_as("V");
    arguments.add("--effort", effort_, "default, or max for a smaller file").shown_as("EFFORT");
    arguments.add("--shape", shape_, "Of raw input, with the fastest axis last").shown_as("N,...");
    arguments.add("--dtype", dtype_, "Of raw input: f32 or f64").shown_as("TYPE");
    arguments.add("--big-endian", big_endian_, "Raw input has its most significant bytes first");
    arguments.add_device_options();
  }

  [[nodiscard]] bool prefers_cpu() const override {
    std::error_code unknown;
    const std::uintmax_t bytes = std::filesystem::file_size(input_, unknown);
    return unknown || bytes < codec_bytes_per_core * thread_count() || lossless_ ||
           lower_case(effort_) == "max";
  }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    files.input(input_);
    files.input_kinds({FileKind::npy});
    files.output("-o", output_, {FileKind::shz});
  }

  void run(Report& report) override {
    if (shape_.empty() != dtype_.empty() || (big_endian_ && shape_.empty())) {
      throw UsageError("raw input needs both --shape and --dtype");
    }
    const codec::Options wanted = options();
    const InputFile file(input_);
    codec::Field field = shape_.empty() ? npy_field(file) : raw_field(file);
    field.after_reading = [&] { file.finish_reading(); };

    OutputFile output(output_);
    std::size_t bytes = 0;
    const codec::Info info = in_context(input_, [&] {
      return codec::compress(field, wanted, [&](std::span<const std::byte> piece) {
        output.write(piece);
        bytes += piece.size();
      });
    });
    file.finish_reading();
    output.commit();
    const Json fields = stream_fields(info, bytes);
    for (const auto& [name, value] : fields.items()) report.set_json(name, value);
  }

  [[nodiscard]] codec::Options options() const {
    codec::Options result;
    int targets = lossless_ ? 1 : 0;
    for (const auto& [option, text, target] :
         {std::tuple{"--abs", absolute_, codec::Target::absolute},
          std::tuple{"--rel", relative_, codec::Target::relative},
          std::tuple{"--psnr", psnr_, codec::Target::psnr}}) {
      if (text.empty()) continue;
      ++targets;
      result.target = target;
      result.value = number_in(option, text);
      if (!std::isfinite(result.value) || result.value < 0) {
        throw UsageError(
            fmt::format("{} must be finite and not negative, but is {}", option, text));
      }
    }
    if (targets != 1) throw UsageError("give exactly one of --abs, --rel, --psnr and --lossless");
    if (!fill_.empty()) result.fill = number_in("--fill", fill_);
    if (lower_case(effort_) == "max") {
      result.effort = codec::Effort::max;
    } else if (lower_case(effort_) != "default") {
      throw UsageError(fmt::format("--effort: \"{}\" is not default or max", effort_));
    }
    return result;
  }

  [[nodiscard]] codec::Field npy_field(const InputFile& file) const {
    if (!file.text().starts_with("\x93NUMPY")) {
      fail("{}: not a .npy file; for raw values, give --shape and --dtype", input_);
    }
    const NpyView array = in_context(input_, [&] { return view_npy(file.text()); });
    codec::Field field{
        std::span(array.data).data(), array.dtype, array.shape, {}, array.big_endian};
    if (array.fortran_order) {
      std::exclusive_scan(array.shape.begin(), array.shape.end(), std::back_inserter(field.strides),
                          std::int64_t{1}, std::multiplies());
    }
    return field;
  }

  [[nodiscard]] codec::Field raw_field(const InputFile& file) const {
    const std::string type = lower_case(dtype_);
    const bool single = type == "f32" || type == "float32";
    if (!single && type != "f64" && type != "float64") {
      throw UsageError(fmt::format("--dtype: \"{}\" is not f32 or f64", dtype_));
    }
    codec::Field field{
        file.bytes().data(), single ? DType::f32 : DType::f64, shape_in(shape_), {}, big_endian_};
    const std::size_t needed = element_count(field.shape) * size_of(field.dtype);
    if (needed != file.bytes().size()) {
      fail("{} has {} bytes, but {} of the shape {} takes {}{}", input_, file.bytes().size(),
           name_of(field.dtype), to_string(field.shape), needed,
           file.text().starts_with("\x93NUMPY") ? "; a .npy file needs no --shape or --dtype" : "");
    }
    return field;
  }

  std::string input_;
  std::string output_;
  std::string absolute_;
  std::string relative_;
  std::string psnr_;
  bool lossless_ = false;
  std::string fill_;
  std::string effort_ = "default";
  std::string shape_;
  std::string dtype_;
  bool big_endian_ = false;
};

const Registration<Compress> compress_command("compress",
                                              "Compress an array within an error bound");

}  // namespace
}  // namespace shoal::cli
