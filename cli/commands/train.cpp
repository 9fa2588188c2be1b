#include <fmt/format.h>
#include <shoal/device.h>
#include <shoal/gpt.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "command.h"
#include "commands/train_options.h"
#include "precision_option.h"
#include "progress.h"

namespace shoal::cli {
namespace {

/// A bar on a terminal, and anywhere a line for each validation.
class TrainingDisplay {
 public:
  explicit TrainingDisplay(std::int64_t steps) : steps_(steps) {}

  void show(const gpt::Progress& progress) {
    if (!progress.loss) return introduce(progress);
    const std::string pace = fmt::format("{:.0f} tokens/s  {} left", progress.tokens_per_second,
                                         format_duration(progress.seconds_left));
    if (progress.val_loss) {
      say(fmt::format("step {}/{}  loss {:.4f}  validation {:.4f}  {}", progress.step, steps_,
                      *progress.loss, *progress.val_loss, pace));
    }
    bar_.show(progress.step, steps_, fmt::format("loss {:.3f}  {}", *progress.loss, pace));
  }

  /// A closed standard error must not keep the run from saving, so failure is ignored.
  void say(const std::string& line) {
    bar_.erase();
    std::fputs((line + "\n").c_str(), stderr);
  }

 private:
  void introduce(const gpt::Progress& progress) {
    if (progress.step >= steps_) {
      return say(fmt::format("The run has done {} steps; raise --steps to go on.", progress.step));
    }
    say(fmt::format("Training {} parameters on {} tokens, with {} for validation, on {}{}",
                    progress.parameters, progress.train_tokens, progress.val_tokens,
                    current_device().info().id,
                    progress.step > 0 ? fmt::format(", from step {}", progress.step) : ""));
  }

  std::int64_t steps_;
  ProgressBar bar_;
};

void describe(Report& report, const gpt::Progress& progress) {
  const auto set = [&](const char* key, std::optional<double> value) {
    report.set_json(key, value ? Json(*value) : Json());
  };
  report.set("steps", progress.step);
  set("loss", progress.loss);
  set("val_loss", progress.best_val_loss);
  report.set("best_step", progress.best_step);
  set("step_ms", progress.step_ms);
  report.set("tokens_per_second", progress.tokens_per_second);
  report.set("parameters", progress.parameters);
  report.set("train_tokens", progress.train_tokens);
  report.set("val_tokens", progress.val_tokens);
}

class Train : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("TEXT", files_, "Text files, or chats in .jsonl files").required();
    arguments.add("-o,--output", output_, "The run's folder").shown_as("DIR").required();
    arguments.add("--resume", resume_, "Go on from the folder's checkpoint, with its settings");
    options_.declare(arguments);
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    for (const std::string& file : files_) files.input(file);
    files.input_kinds({FileKind::text});
    for (const char* name : {"checkpoint.json", "tokenizer.json", "metrics.csv", "loss.png"}) {
      files.state(std::filesystem::path(output_) / name);
    }
  }

  void run(Report& report) override {
    const gpt::Recipe recipe =
        options_.resolve(resume_ ? gpt::Recipe::of_run(output_) : std::nullopt);
    // Until training starts, there is nothing to save and no reason to wait.
    std::optional<DeferredInterrupts> interrupts;
    TrainingDisplay display(recipe.steps);
    const auto on_progress = [&](const gpt::Progress& progress) {
      if (!interrupts) interrupts.emplace();
      display.show(progress);
      return !interrupts->any();
    };
    const gpt::Progress reached = gpt::train({files_.begin(), files_.end()}, output_, recipe,
                                             resume_, on_progress, precision_.value());

    describe(report, reached);
    if (reached.step < recipe.steps) {
      display.say(
          fmt::format("Stopped and saved at step {}; add --resume to go on.", reached.step));
    } else if (reached.best_val_loss) {
      display.say(fmt::format("{} has the weights of step {}, with a validation loss of {:.4f}.",
                              output_, reached.best_step, *reached.best_val_loss));
    }
    if (interrupts->any()) report.print();  // the signal ends the program on leaving this scope
  }

  std::vector<std::string> files_;
  std::string output_;
  bool resume_ = false;
  RecipeOptions options_;
  PrecisionOption precision_{"auto"};
};

const Registration<Train> train_command("train", "Train a language model on text or chats");

}  // namespace
}  // namespace shoal::cli
