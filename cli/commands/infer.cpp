// shoal infer: runs an ONNX model on arrays.

#include <fmt/format.h>
#include <shoal/onnx.h>
#include <shoal/profile.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/shape.h"
#include "command.h"
#include "commands/infer_inputs.h"
#include "commands/infer_values.h"
#include "formats/npy/npy.h"
#include "precision_option.h"
#include "progress.h"

namespace shoal::cli {
namespace {

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// An array keeps its copy on the device, so each run gets new arrays over the same bytes.
NamedArrays run_from_host_to_host(const onnx::Model& model, const NamedArrays& inputs) {
  NamedArrays fresh;
  for (const auto& [name, array] : inputs) {
    const auto owner = std::make_shared<Array>(array);
    fresh.emplace(name, Array::wrap({owner, owner->bytes().data()}, array.shape(), array.dtype()));
  }
  NamedArrays outputs = to_entries(model.run_values(from_entries(model.inputs(), fresh)));
  for (const auto& [name, array] : outputs) std::ignore = array.bytes();
  return outputs;
}

class Infer : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("MODEL", model_, "An .onnx file, a folder, a short name or a hub repository")
        .required();
    inputs_.declare(arguments);
    arguments
        .add("-o,--output", output_,
             "Store the outputs by name; or OUT.npy, for a model with one. Else list their shapes")
        .shown_as("OUT.npz");
    arguments.add("--repeat", repeat_, "Time N more runs, from host arrays to host arrays")
        .shown_as("N")
        .between(1, 1e6);
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    files.input(model_);
    inputs_.list_files(files);
    files.input_kinds({FileKind::onnx, FileKind::npy, FileKind::npz});
    files.output("-o", output_, {FileKind::npy, FileKind::npz});
  }

  void run(Report& report) override {
    NamedArrays inputs = inputs_.read_files();
    std::optional<OutputFile> file;
    if (!output_.empty()) file.emplace(output_);

    const std::filesystem::path path = onnx::download(model_, download_progress());
    std::optional<onnx::Model> model;
    report.set("load_ms",
               milliseconds_of([&] { model = onnx::Model::load(path, {}, precision_.value()); }));
    const bool one_array = extension_of(output_) == ".npy";
    if (one_array && model->outputs().size() != 1) {
      fail("the model has {} outputs, which need an .npz file", model->outputs().size());
    }
    if (one_array && (model->outputs()[0].is_sequence || model->outputs()[0].is_optional)) {
      fail("the model's output is a sequence or an optional, which needs an .npz file");
    }
    check_ranges(model->inputs(), inputs);
    inputs_.add_random(model->inputs(), inputs);

    NamedArrays outputs;
    const auto timed_run = [&] {
      outputs.clear();
      return milliseconds_of([&] { outputs = run_from_host_to_host(*model, inputs); });
    };
    report.set("first_ms", timed_run());
    if (repeat_ > 0) time_warm_runs(timed_run, report);

    const StoredArrays stored = to_stored(outputs);
    if (file) {
      one_array ? write_npy(*file, stored.begin()->second) : write_npz(*file, stored);
      file->commit();
    }
    list_outputs(*model, outputs, stored, report);
  }

  void time_warm_runs(const std::function<double()>& timed_run, Report& report) const {
    const Counters before = counters();
    std::vector<double> times(repeat_);
    std::ranges::generate(times, timed_run);
    const Counters after = counters();
    report.set("median_ms", median(times));
    report.set_json("warm", {{"runs", repeat_},
                             {"compiles", after.compiles - before.compiles},
                             {"launches", after.launches - before.launches},
                             {"readbacks", after.readbacks - before.readbacks},
                             {"cpu_fallbacks", after.cpu_fallbacks - before.cpu_fallbacks}});
    if (!report.wanted())
      fmt::print(stderr, "median of {} runs: {:.3f} ms\n", repeat_, median(times));
  }

  void list_outputs(const onnx::Model& model, const NamedArrays& outputs,
                    const StoredArrays& stored, Report& report) const {
    Json list = Json::array();
    for (const std::string& name : entry_names(model.outputs(), outputs)) {
      const Array& array = outputs.at(name);
      const std::string_view type = name_of(stored.at(name).data.dtype());
      list.push_back({{"name", name}, {"dtype", type}, {"shape", array.shape()}});
      if (output_.empty() && !report.wanted()) {
        fmt::print("{}: {} {}\n", name, type, to_string(array.shape()));
      }
    }
    report.set_json("outputs", list);
  }

  std::string model_;
  InferInputs inputs_;
  std::string output_;
  int repeat_ = 0;
  PrecisionOption precision_;
};

const Registration<Infer> infer_command("infer", "Run an ONNX model on arrays");

}  // namespace
}  // namespace shoal::cli
