#include "lm/train/recipe.h"

#include "base/error.h"
#include "lm/models/checkpoint.h"

namespace shoal::gpt {

Recipe Recipe::named(std::string_view preset) {
  if (preset == "small") return {};
  if (preset == "base") {
    // Its best loss comes in a short dip before it overfits, so it is measured often.
    return {.preset = "base",
            .layers = 6,
            .heads = 6,
            .width = 384,
            .block = 256,
            .batch = 64,
            .steps = 5000,
            .dropout = 0.2,
            .eval_every = 100,
            .save_every = 500};
  }
  if (preset != "fine-tune" && preset != "lora") {
    fail("the preset \"{}\" is not small, base, fine-tune or lora", preset);
  }
  return {.preset = std::string(preset),
          .lora = preset == "lora" ? 8 : 0,
          .block = 256,
          .batch = 4,
          .steps = 200,
          .learning_rate = preset == "lora" ? 1e-3 : 1e-4,
          .eval_every = 50,
          .save_every = 50};
}

std::optional<Recipe> Recipe::of_run(const std::filesystem::path& folder) {
  const std::optional<Checkpoint> checkpoint = read_checkpoint(folder);
  if (!checkpoint || !checkpoint->training) return std::nullopt;
  return checkpoint->training->recipe;
}

void check(const Recipe& recipe) {
  const auto require_within = [](const char* name, double value, double least, double most) {
    if (value >= least && value <= most) return;
    fail("{} must be from {} to {}, not {}", name, least, most, value);
  };
  constexpr double many = 1e9;
  require_within("the LoRA rank", recipe.lora, 0, 1024);
  require_within("the vocabulary", recipe.vocabulary, 257, largest_vocabulary);
  require_within("the block", recipe.block, 1, longest_context);
  require_within("the batch", recipe.batch, 1, 1 << 16);
  require_within("the number of batches in a step", recipe.accumulate, 1, 1 << 12);
  require_within("the number of steps", recipe.steps, 1, many);
  require_within("dropout", recipe.dropout, 0, 0.99);
  require_within("the learning rate", recipe.learning_rate, 0, 1e30);
  require_within("weight decay", recipe.weight_decay, 0, 100);
  require_within("the validation share", recipe.validation, 1e-6, 0.5);
  require_within("the interval between validations", recipe.eval_every, 1, many);
  require_within("the interval between saves", recipe.save_every, 1, many);
  if (recipe.tokenizer != "char" && recipe.tokenizer != "bpe") {
    fail("the tokeniser \"{}\" is not char or bpe", recipe.tokenizer);
  }
  if (recipe.lora > 0 && recipe.from.empty()) fail("LoRA needs a model to start from");
}

void require_same_model(const Recipe& begun, const Recipe& wanted) {
  const auto require_same = [&](const char* name, auto field) {
    if (begun.*field == wanted.*field) return;
    fail("the run began with {} \"{}\", and cannot resume with \"{}\"", name, begun.*field,
         wanted.*field);
  };
  require_same("the preset", &Recipe::preset);
  require_same("the model", &Recipe::from);
  require_same("the LoRA rank", &Recipe::lora);
  require_same("the form", &Recipe::form);
  require_same("the tokeniser", &Recipe::tokenizer);
  require_same("the vocabulary", &Recipe::vocabulary);
  require_same("the number of layers", &Recipe::layers);
  require_same("the number of heads", &Recipe::heads);
  require_same("the width", &Recipe::width);
  require_same("the block", &Recipe::block);
  require_same("the validation share", &Recipe::validation);
}

}  // namespace shoal::gpt
