#include "commands/train_options.h"

#include <climits>

#include "progress.h"

namespace shoal::cli {

using gpt::Recipe;

template <class T>
Argument& RecipeOptions::add(Arguments& arguments, const std::string& name, T Recipe::* field,
                             std::string help) {
  values_.*field = {};  // the help should show no default, since that depends on the preset
  settings_.push_back({name, declaring_the_model_,
                       [this, field](Recipe& recipe) { recipe.*field = values_.*field; }});
  return arguments.add(name, values_.*field, std::move(help))
      .shown_as(std::is_same_v<T, std::string> ? ""
                : std::is_integral_v<T>        ? "N"
                                               : "X")
      .noting(settings_.back().given);
}

void RecipeOptions::declare(Arguments& arguments) {
  arguments.add("--preset", preset_, "Sets all that follows; small, unless there is --from")
      .one_of({"small", "base", "fine-tune", "lora"});
  arguments.add("--from", from_, "Fine-tune a folder, a short name or a repository").shown_as("M");
  add(arguments, "--lora", &Recipe::lora, "Train only adapters of this rank").shown_as("RANK");
  add(arguments, "--steps", &Recipe::steps, "Updates in all, those already done included");
  add(arguments, "--batch", &Recipe::batch, "Sequences in a batch");
  add(arguments, "--accumulate", &Recipe::accumulate, "Batches in a step");
  add(arguments, "--block", &Recipe::block, "Tokens in a sequence");
  add(arguments, "--learning-rate,--lr", &Recipe::learning_rate, "The peak of the schedule");
  add(arguments, "--weight-decay", &Recipe::weight_decay, "AdamW's decay of matrices");
  add(arguments, "--dropout", &Recipe::dropout, "The share of activations to drop");
  add(arguments, "--validation", &Recipe::validation, "The share of the data to hold out");
  add(arguments, "--eval-every", &Recipe::eval_every, "Steps between validations");
  add(arguments, "--save-every", &Recipe::save_every,
      "Steps between saves; a new best is saved too");
  arguments.add("--seed", seed_, "For the weights, the batches and dropout")
      .shown_as("N")
      .between(0, INT_MAX)
      .noting(has_seed_);

  declaring_the_model_ = true;
  add(arguments, "--form", &Recipe::form, "modern has RoPE, RMS norm, QK norm and ReLU squared")
      .one_of({"gpt2", "modern"});
  add(arguments, "--tokenizer", &Recipe::tokenizer,
      "Characters, or byte pairs learnt from the text")
      .one_of({"char", "bpe"});
  add(arguments, "--vocabulary", &Recipe::vocabulary, "The most tokens that bpe makes");
  add(arguments, "--layers", &Recipe::layers, "Transformer blocks");
  add(arguments, "--heads", &Recipe::heads, "Attention heads in each");
  add(arguments, "--width", &Recipe::width, "Features of a token; a multiple of the heads");
}

Recipe RecipeOptions::resolve(const std::optional<Recipe>& resumed) const {
  const char* usual = from_.empty() ? "small" : values_.lora > 0 ? "lora" : "fine-tune";
  Recipe recipe = resumed ? *resumed : Recipe::named(preset_.empty() ? usual : preset_);
  if (!preset_.empty()) recipe.preset = preset_;
  if (!from_.empty()) recipe.from = from_;
  if (has_seed_) recipe.seed = seed_;
  for (const Setting& setting : settings_) {
    if (!setting.given) continue;
    if (setting.shapes_the_model && !recipe.from.empty()) {
      throw UsageError(setting.name + " cannot change a model that is being fine-tuned");
    }
    setting.apply(recipe);
  }
  if (values_.vocabulary > 0 && recipe.tokenizer != "bpe") {
    throw UsageError("--vocabulary needs --tokenizer bpe");
  }
  if (recipe.from.empty() && (recipe.lora > 0 || preset_ == "fine-tune")) {
    throw UsageError("fine-tuning and --lora need a model to start from: name it with --from");
  }
  try {
    gpt::check(recipe);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (!from_.empty())
    recipe.from = std::filesystem::canonical(gpt::download(from_, download_progress()));
  return recipe;
}

}  // namespace shoal::cli
