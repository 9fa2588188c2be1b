// The calls of shoal/lm.

#include <shoal/gpt.h>

#include "models.h"

namespace shoal::web {
namespace {

val list_of(const gpt::Tokens& tokens) { return to_list(tokens, std::identity()); }

val load(const val& request) {
  const Precision precision = precision_of(request, Precision::automatic);
  const auto model = gpt::Model::load(locate_model(request, gpt::download), precision);
  objects()[get<int>(request, "id")] = model;
  return object_of("isChat", model.is_chat(), "context", model.context());
}

gpt::GenerateOptions options_from(const val& given) {
  gpt::GenerateOptions options;
  read_option(given, "maxTokens", options.tokens);
  read_option(given, "temperature", options.temperature);
  read_option(given, "topK", options.top_k);
  read_option(given, "topP", options.top_p);
  read_option(given, "minP", options.min_p);
  read_option(given, "repetitionPenalty", options.repetition_penalty);
  read_option(given, "seed", options.seed);
  read_option(given, "stop", options.stop);
  return options;
}

gpt::Tokens prompt_from(const val& request, const gpt::Model& model, std::int64_t reserve) {
  const val given = request["messages"];
  if (given.isUndefined()) return model.encode(get<std::string>(request, "prompt"));
  std::vector<gpt::Message> messages;
  for (const val& message : given) {
    messages.push_back({get<std::string>(message, "role"), get<std::string>(message, "content")});
  }
  return model.chat_prompt(messages, reserve).tokens;
}

val generate(const val& request) {
  const auto& model = object<gpt::Model>(request["id"]);
  const gpt::GenerateOptions options = options_from(request);
  const gpt::Generation made =
      model.generate(prompt_from(request, model, options.tokens), options,
                     [](std::string_view text) { return report(val(std::string(text))); });
  const char* const reason = made.reached_end ? "end" : made.reached_stop ? "stop" : "length";
  return object_of("text", made.text, "tokens", list_of(made.tokens), "reason", val(reason),
                   "tokensPerSecond", made.tokens_per_second);
}

/// A run that is resumed keeps its own settings, except those that are given again.
gpt::Recipe recipe_from(const val& given, const std::filesystem::path& folder) {
  gpt::Recipe recipe = gpt::Recipe::of_run(folder).value_or(gpt::Recipe());
  read_option(given, "form", recipe.form);
  read_option(given, "tokenizer", recipe.tokenizer);
  read_option(given, "vocabulary", recipe.vocabulary);
  read_option(given, "layers", recipe.layers);
  read_option(given, "heads", recipe.heads);
  read_option(given, "width", recipe.width);
  read_option(given, "block", recipe.block);
  read_option(given, "batch", recipe.batch);
  read_option(given, "steps", recipe.steps);
  read_option(given, "dropout", recipe.dropout);
  read_option(given, "learningRate", recipe.learning_rate);
  read_option(given, "weightDecay", recipe.weight_decay);
  read_option(given, "validation", recipe.validation);
  read_option(given, "evalEvery", recipe.eval_every);
  read_option(given, "seed", recipe.seed);
  return recipe;
}

val train(const val& request) {
  const std::filesystem::path folder = get<std::string>(request, "folder");
  const gpt::Recipe recipe = recipe_from(request["recipe"], folder);
  const auto describe = [&](const gpt::Progress& progress) {
    return object_of("step", progress.step, "steps", recipe.steps, "loss", progress.loss,
                     "validationLoss", progress.val_loss, "parameters", progress.parameters,
                     "tokensPerSecond", progress.tokens_per_second, "secondsLeft",
                     progress.seconds_left);
  };
  return describe(gpt::train({get<std::string>(request, "text")}, folder, recipe,
                             /*resume=*/gpt::Recipe::of_run(folder).has_value(),
                             [&](const gpt::Progress& now) { return report(describe(now)); }));
}

}  // namespace

std::map<std::string, Handler> module_calls() {
  return {{"load", load}, {"generate", generate}, {"train", train}};
}

}  // namespace shoal::web
