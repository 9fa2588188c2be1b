// checkpoint.json. A change to what it or the arrays mean needs a new version. Version 2 adds
// "config" and "text_files", and is written only if one of them is needed.

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/models/checkpoint.h"
#include "lm/models/config.h"
#include "lm/train/recipe.h"

/// An absent value is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& stored, const std::optional<T>& value) {
    stored = value ? json(*value) : json();
  }
  static void from_json(const json& stored, std::optional<T>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<T>());
  }
};

namespace shoal::gpt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredFile, name, bytes, crc32)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Form, form, layers, heads, width, context, vocabulary, biases,
                                   gelu_tanh, epsilon)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, preset, from, lora, form, tokenizer, vocabulary, layers,
                                   heads, width, block, batch, accumulate, steps, dropout,
                                   learning_rate, weight_decay, validation, eval_every, save_every,
                                   seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingState, recipe, data_crc32, step, best_val_loss,
                                   best_step, weights, optimizer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checkpoint, chat, tokenizer, weights, base, training)

namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "shoal-gpt";

void check_files(const Checkpoint& checkpoint) {
  const TrainingState training = checkpoint.training.value_or(TrainingState{});
  for (const StoredFile& file : checkpoint.files()) {
    if (file.name.find_first_of("/\\") != std::string::npos) {
      fail("{} lies outside the folder", file.name);
    }
  }
  if (checkpoint.training && training.step == 0 && !checkpoint.weights) return;
  const bool can_resume = training.step > 0 && training.weights && training.optimizer;
  if (!checkpoint.tokenizer || !checkpoint.weights || (checkpoint.training && !can_resume) ||
      checkpoint.base.has_value() != (training.recipe.lora > 0)) {
    fail("it does not name the files that it needs");
  }
}

}  // namespace

std::string format_checkpoint(const Checkpoint& checkpoint) {
  Json root = checkpoint;
  root["format"] = format_name;
  const Architecture& architecture = checkpoint.architecture;
  const bool is_form = architecture.config.empty();
  root["version"] = is_form && checkpoint.text_files.empty() ? 1 : 2;
  if (is_form) root["architecture"] = architecture.form;
  if (!is_form) root["config"] = Json::parse(architecture.config);
  if (root["version"] == 2) root["text_files"] = checkpoint.text_files;
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Checkpoint parse_checkpoint(const std::string& text) {
  const Json root = Json::parse(text, nullptr, false);
  if (!root.is_object()) fail("it is not a JSON object");
  if (root.value("format", "") != format_name) fail("its format is not {}", format_name);
  const int version = root.at("version");
  if (version != 1 && version != 2) {
    unsupported("it has format version {}, and this Shoal reads versions 1 and 2", version);
  }
  auto checkpoint = root.get<Checkpoint>();
  checkpoint.architecture = root.contains("config")
                                ? parse_config(root["config"].dump(), "its config")
                                : Architecture::of(root.at("architecture").get<Form>());
  if (version == 2) root.at("text_files").get_to(checkpoint.text_files);
  if (checkpoint.training) check(checkpoint.training->recipe);
  check_files(checkpoint);
  return checkpoint;
}

}  // namespace shoal::gpt
