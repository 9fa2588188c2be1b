#pragma once

// A run's folder. checkpoint.json names every other file, and no named file ever changes. A save
// writes new files, replaces checkpoint.json in one step, and only then removes the old ones. No
// other file is replaced or removed, whatever its name.

#include "lm/chat/text_format.h"
#include "lm/models/weights.h"

namespace shoal::gpt {

struct StoredFile {
  std::string name;
  std::uint64_t bytes = 0;
  std::uint32_t crc32 = 0;
};

/// What resuming needs. Random numbers follow from the recipe's seed and the step.
struct TrainingState {
  Recipe recipe;
  std::uint32_t data_crc32 = 0;
  std::int64_t step = 0;
  std::optional<double> best_val_loss = {};
  std::int64_t best_step = 0;
  /// Both are absent at step 0.
  std::optional<StoredFile> weights = {};
  std::optional<StoredFile> optimizer = {};
};

struct Checkpoint {
  Architecture architecture;
  bool chat = false;
  std::optional<StoredFile> tokenizer = {};
  /// The files that go with the tokeniser, by their usual names, if it `needs_text_files`.
  std::map<std::string, StoredFile> text_files = {};
  /// Those to generate with: the best, or the last until one has been validated.
  std::optional<StoredFile> weights = {};
  /// With LoRA, the frozen weights. The other files then hold adapters.
  std::optional<StoredFile> base = {};
  std::optional<TrainingState> training = {};

  [[nodiscard]] Shapes trained_shapes() const;
  [[nodiscard]] std::vector<StoredFile> files() const;
};

/// Nothing, if the folder has no checkpoint.json.
std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& folder);
/// Makes `checkpoint` the folder's own, and removes the files that only `earlier` names.
void commit_checkpoint(const std::filesystem::path& folder, const Checkpoint& checkpoint,
                       const Checkpoint& earlier = {});
/// Removes what a save left when it was killed, or failed. No other save may be under way.
void remove_leftovers(const std::filesystem::path& folder);

/// Throws unless `folder` is absent, or has only hidden files.
void require_empty(const std::filesystem::path& folder);
void create_folder(const std::filesystem::path& folder);

StoredFile store_arrays(const std::filesystem::path& folder, const std::string& stem,
                        const Weights& arrays);
StoredFile store_text(const std::filesystem::path& folder, const std::filesystem::path& name,
                      const std::string& text);
/// Whether `format` has more than its tokeniser and `Checkpoint::chat` tell.
bool needs_text_files(const Architecture& architecture, const TextFormat& format);
/// Stores the files that `checkpoint` needs, and names them there. It returns the others.
TextFiles store_text_format(const std::filesystem::path& folder, const TextFormat& format,
                            Checkpoint& checkpoint);

/// These throw if the file is not as it was stored.
Weights load_arrays(const std::filesystem::path& folder, const StoredFile& file);
Weights load_weights(const std::filesystem::path& folder, const StoredFile& file,
                     const Shapes& shapes);
TextFormat load_text_format(const std::filesystem::path& folder, const Checkpoint& checkpoint);

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

/// The text of checkpoint.json. Parsing throws any kind of exception.
std::string format_checkpoint(const Checkpoint& checkpoint);
Checkpoint parse_checkpoint(const std::string& text);

}  // namespace shoal::gpt
