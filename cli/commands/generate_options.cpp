#include "commands/generate_options.h"

#include <algorithm>
#include <climits>

#include "progress.h"

namespace shoal::cli {

void GenerationArguments::declare(Arguments& arguments) {
  arguments.add("M", model_, "A folder, a GGUF file, a short name or a repository").required();
  arguments.add("--temperature", options_.temperature, "0 always takes the likeliest token")
      .shown_as("T")
      .between(0, 100);
  arguments.add("--top-k", options_.top_k, "Draw from the K likeliest tokens; 0 is all")
      .shown_as("K")
      .between(0, INT_MAX);
  arguments.add("--top-p", options_.top_p, "Then from the fewest with this much probability")
      .shown_as("P")
      .between(0, 1);
  arguments
      .add("--min-p", options_.min_p, "Then from those at least P times as likely as the first")
      .shown_as("P")
      .between(0, 1);
  arguments
      .add("--repetition-penalty,--repeat-penalty", options_.repetition_penalty,
           "Above 1, weakens the tokens that the text already has")
      .shown_as("X")
      .between(0.01, 100);
  arguments
      .add("--presence-penalty", options_.presence_penalty,
           "Taken from the logit of a token that was generated")
      .shown_as("X")
      .between(-100, 100);
  arguments
      .add("--frequency-penalty", options_.frequency_penalty, "The same, for each time that it was")
      .shown_as("X")
      .between(-100, 100);
  arguments.add("--stop", options_.stop, "End before this text; repeat it for several")
      .shown_as("TEXT");
  arguments.add("--seed", seed_, "Picks one of the possible texts").shown_as("N");
  precision_.declare_with_quantized(arguments);
  arguments.add_device_options();
}

gpt::Model GenerationArguments::load_model() const {
  return gpt::Model::load(gpt::download(model_, download_progress()), precision_.value());
}

gpt::GenerateOptions GenerationArguments::options() const {
  if (std::ranges::count(options_.stop, "") > 0) throw UsageError("--stop cannot be empty");
  gpt::GenerateOptions options = options_;
  options.seed = seed_;
  return options;
}

const char* stopped_by(const gpt::Generation& generation) {
  return generation.reached_stop ? "stop" : generation.reached_end ? "end-of-text" : "tokens";
}

}  // namespace shoal::cli
