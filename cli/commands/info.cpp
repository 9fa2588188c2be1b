// shoal info: what a .shz or .npy file holds.

#include <nlohmann/json.hpp>

#include "base/context.h"
#include "base/shape.h"
#include "command.h"
#include "commands/compress_options.h"
#include "formats/npy/npy.h"
#include "input_file.h"

namespace shoal::cli {

Json stream_fields(const codec::Info& info, std::size_t stream_bytes) {
  constexpr std::array targets{"lossless", "abs", "rel", "psnr"};
  const codec::Options& options = info.options;
  const std::size_t cell_bytes = element_count(info.shape) * size_of(info.dtype);
  Json fields{{"format", "shz"},
              {"version", info.version},
              {"dtype", name_of(info.dtype)},
              {"shape", info.shape},
              {"target", targets.at(static_cast<std::size_t>(options.target))}};
  if (options.target != codec::Target::lossless) fields["target_value"] = options.value;
  fields["bound"] = info.bound;
  if (options.fill && std::isfinite(*options.fill)) fields["fill"] = *options.fill;
  fields["effort"] = options.effort == codec::Effort::max ? "max" : "default";
  if (options.rewritable) fields["rewritable"] = true;
  fields["brick"] = info.brick;
  fields["bricks"] = info.bricks;
  fields["bytes"] = stream_bytes;
  fields["original_bytes"] = cell_bytes;
  fields["ratio"] =
      std::round(1000.0 * static_cast<double>(cell_bytes) / static_cast<double>(stream_bytes)) /
      1000;
  return fields;
}

namespace {

class Info : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("FILE", input_, "A .shz or .npy file").required();
    arguments.add("--verify", verify_,
                  "Also check every brick of a .shz file against its checksum");
  }

  void run(Report& report) override {
    const InputFile file(input_);
    const Json fields = in_context(input_, [&] { return fields_of(file); });
    file.finish_reading();
    for (const auto& [name, value] : fields.items()) {
      report.set_json(name, value);
      if (report.wanted()) continue;
      fmt::print("{:16}{}\n", name, value.is_string() ? value.get<std::string>() : value.dump());
    }
  }

  [[nodiscard]] Json fields_of(const InputFile& file) const {
    if (file.text().starts_with("\x93NUMPY")) {
      const NpyView array = view_npy(file.text());
      return {{"format", "npy"},
              {"dtype", name_of(array.dtype)},
              {"shape", array.shape},
              {"bytes", file.bytes().size()}};
    }
    const codec::Reader reader(file.bytes());
    Json fields = stream_fields(reader.info(), file.bytes().size());
    if (verify_) {
      reader.verify();
      fields["verified"] = true;
    }
    return fields;
  }

  std::string input_;
  bool verify_ = false;
};

const Registration<Info> info_command("info", "Describe a .shz or .npy file");

}  // namespace
}  // namespace shoal::cli
