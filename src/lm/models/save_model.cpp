// A model of GPT-2's or Shoal's form is saved as a checkpoint, beside what transformers needs. One
// of the Llama family is saved in transformers' layout alone.

#include <shoal/ops.h>

#include "lm/models/checkpoint.h"
#include "lm/models/config.h"
#include "lm/models/journal.h"
#include "lm/models/stored_model.h"

namespace shoal::gpt {
namespace {

/// transformers' GPT-2 always has biases, and its norms of queries and keys always have weights.
Weights completed(Architecture architecture, Weights weights) {
  if (architecture.learns_positions()) {
    architecture.biases = {true, true, true, true};
  } else if (architecture.head_norm == HeadNorm::plain) {
    architecture.head_norm = HeadNorm::weighted;
  }
  for (const auto& [name, shape] : weight_shapes(architecture)) {
    weights.try_emplace(name, name.ends_with(".bias") ? zeros(shape) : ones(shape));
  }
  return weights;
}

}  // namespace

void save_model(const StoredModel& model, const std::filesystem::path& folder) {
  if (!folder.empty() && !read_checkpoint(folder)) remove_leftovers(folder);
  require_empty(folder);
  const Architecture& architecture = model.architecture;
  const Weights weights = model.read_weights();
  create_folder(folder);

  Checkpoint checkpoint{.architecture = architecture, .chat = model.text.chat_template.has_value()};
  for (const auto& [name, text] : store_text_format(folder, model.text, checkpoint)) {
    store_text(folder, name, text);
  }
  if (!architecture.config.empty()) {
    store_arrays(folder, "model", rename_weights(architecture, weights, Naming::llama));
    store_text(folder, "config.json", format_config(architecture, ""));
    remove_journal(folder);
    return;
  }
  checkpoint.weights = store_arrays(folder, "model", weights);
  std::string other_file;
  if (!architecture.form.biases) {
    const Naming naming = architecture.learns_positions() ? Naming::gpt2 : Naming::apertus;
    other_file =
        store_arrays(folder, "transformers",
                     rename_weights(architecture, completed(architecture, weights), naming))
            .name;
  }
  store_text(folder, "config.json", format_config(architecture, other_file));
  commit_checkpoint(folder, checkpoint);
}

}  // namespace shoal::gpt
