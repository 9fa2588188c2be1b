#include <shoal/gpt.h>

#include "command.h"

namespace shoal::cli {
namespace {

class Merge : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("RUN", run_, "A folder from `shoal train`").required();
    arguments.add("-o,--output", output_, "A new folder for the model").shown_as("DIR").required();
    arguments.add_device_options();
  }

  [[nodiscard]] bool prefers_cpu() const override { return true; }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    for (const char* name : {"checkpoint.json", "tokenizer.json", "model.safetensors"}) {
      files.state(std::filesystem::path(output_) / name);
    }
  }

  void run(Report& report) override {
    gpt::Model::load(run_).save(output_);
    report.set("output", output_);
  }

  std::string run_;
  std::string output_;
};

const Registration<Merge> train_merge_command(
    "merge", "Save a run's best weights alone, with any LoRA adapters merged in");

}  // namespace
}  // namespace shoal::cli
