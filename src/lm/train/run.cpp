#include "lm/train/run.h"

#include <shoal/random.h>

#include "base/error.h"
#include "lm/models/stored_model.h"
#include "lm/train/footprint.h"
#include "lm/train/recipe.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;

/// The checkpoint to go on from. A run that never saved a step has nothing to lose, and starts
/// over.
std::optional<Checkpoint> find_progress(const fs::path& folder, bool resume) {
  std::optional<Checkpoint> checkpoint = read_checkpoint(folder);
  if (!checkpoint) {
    require_empty(folder);
  } else if (!checkpoint->training) {
    fail("{} holds a model with no training state; name another folder", folder.string());
  } else if (checkpoint->training->step > 0) {
    if (resume) return checkpoint;
    fail("{} already holds a run, at step {}; resume it, or name another folder", folder.string(),
         checkpoint->training->step);
  }
  return std::nullopt;
}

FileLock lock_folder(const fs::path& folder) {
  create_folder(folder);
  return {folder / ".lock", "waiting for another run that is using " + folder.string()};
}

Tokenizer learn_tokenizer(const Corpus& corpus, const Recipe& recipe) {
  const ChatTemplate plain = ChatTemplate::plain(end_of_text);
  std::vector<std::string> chats;
  chats.reserve(corpus.chats.size());
  for (const Chat& chat : corpus.chats) chats.push_back(plain.render(chat.messages, false));
  std::vector<std::string_view> texts(chats.begin(), chats.end());
  for (const Document& document : corpus.documents) texts.emplace_back(document.text);
  return Tokenizer(recipe.tokenizer == "bpe" ? learn_merges(texts, recipe.vocabulary)
                                             : collect_characters(texts));
}

/// It has no weights yet.
StoredModel new_model(const Corpus& corpus, const Recipe& recipe) {
  Tokenizer tokenizer = learn_tokenizer(corpus, recipe);
  if (tokenizer.size() == 0) fail("too little text for one batch: there is none");
  Architecture architecture = Architecture::of({.form = recipe.form,
                                                .layers = recipe.layers,
                                                .heads = recipe.heads,
                                                .width = recipe.width,
                                                .context = recipe.block,
                                                .vocabulary = tokenizer.size()});
  return {std::move(architecture), TextFormat(std::move(tokenizer)), {}};
}

/// Shoal's own template is for a run on chats alone.
TextFormat text_format_of_run(const StoredModel& model, const Corpus& corpus) {
  TextFormat format = needs_text_files(model.architecture, model.text)
                          ? model.text
                          : TextFormat(model.text.tokenizer);
  if (corpus.is_of_chats) format.ensure_chat_template();
  return format;
}

/// A model to fine-tune may have a shorter context than the recipe's block.
Recipe fitted(Recipe recipe, const Architecture& architecture) {
  recipe.block = std::min(recipe.block, architecture.context);
  return recipe;
}

Run begin_run(const Corpus& corpus, const fs::path& folder, const Recipe& wanted) {
  StoredModel model = wanted.from.empty() ? new_model(corpus, wanted) : load_model(wanted.from);
  const Recipe recipe = fitted(wanted, model.architecture);
  const TextFormat text = text_format_of_run(model, corpus);
  Dataset data(corpus, text, recipe);
  Checkpoint checkpoint{.architecture = model.architecture,
                        .chat = corpus.is_of_chats,
                        .training = TrainingState{recipe, checksum(std::as_bytes(data.tokens()))}};
  require_room(checkpoint);
  Weights weights = model.read_weights();
  model.weights.clear();

  FileLock lock = lock_folder(folder);
  find_progress(folder, false);  // another run may have begun there meanwhile
  remove_leftovers(folder);
  // This comes first, to mark the folder as a run's.
  commit_checkpoint(folder, checkpoint);
  store_text_format(folder, text, checkpoint);
  Weights frozen;
  if (recipe.lora > 0) {
    checkpoint.base = store_arrays(folder, "base", weights);
    frozen = std::exchange(weights, {});
  }
  if (weights.empty()) {
    seed_step(recipe.seed, 0);
    weights = initial_weights(checkpoint.trained_shapes(), model.architecture.layers);
  }
  return {folder,          std::move(lock),   checkpoint,
          std::move(data), std::move(frozen), {std::move(weights)}};
}

Run resume_run(const Corpus& corpus, const fs::path& folder, const Recipe& wanted) {
  FileLock lock = lock_folder(folder);
  Checkpoint checkpoint = find_progress(folder, true).value();
  TrainingState& training = checkpoint.training.value();
  const Recipe recipe = fitted(wanted, checkpoint.architecture);
  require_same_model(training.recipe, recipe);
  training.recipe = recipe;
  require_room(checkpoint);

  TextFormat text = load_text_format(folder, checkpoint);
  if (corpus.is_of_chats) text.ensure_chat_template();
  Dataset data(corpus, text, recipe);
  if (checksum(std::as_bytes(data.tokens())) != training.data_crc32) {
    fail("the run in {} began with other text; to train it on this, start a new run from it",
         folder.string());
  }
  const Shapes shapes = checkpoint.trained_shapes();
  // Unless it is checked now, damage to the best weights would show only after all the training.
  if (checkpoint.weights->name != training.weights->name) {
    load_weights(folder, *checkpoint.weights, shapes);
  }
  Weights frozen;
  if (checkpoint.base) {
    frozen = load_weights(folder, *checkpoint.base, weight_shapes(checkpoint.architecture));
  }
  nn::Trainer::State state{load_weights(folder, *training.weights, shapes),
                           load_arrays(folder, *training.optimizer), training.step};
  remove_leftovers(folder);
  return {folder,          std::move(lock),   checkpoint,
          std::move(data), std::move(frozen), std::move(state)};
}

}  // namespace

Run open_run(const std::vector<fs::path>& files, const fs::path& folder, const Recipe& recipe,
             bool resume) {
  check(recipe);
  const bool has_progress = find_progress(folder, resume).has_value();
  const Corpus corpus = read_corpus(files);
  if (has_progress) return resume_run(corpus, folder, recipe);
  if (resume) notice(folder.string() + " has no checkpoint yet, so the run starts from step 0");
  return begin_run(corpus, folder, recipe);
}

std::mt19937_64 seed_step(std::uint64_t seed, std::int64_t step) {
  std::seed_seq mixed{seed, seed >> 32U, static_cast<std::uint64_t>(step)};
  std::mt19937_64 numbers(mixed);
  random::seed(numbers());
  return numbers;
}

}  // namespace shoal::gpt
