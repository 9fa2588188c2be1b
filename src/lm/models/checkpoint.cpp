#include "lm/models/checkpoint.h"

#include <zlib.h>

#include <algorithm>

#include "base/error.h"
#include "formats/safetensors/safetensors.h"
#include "lm/models/journal.h"
#include "platform/byte_source.h"
#include "platform/files.h"
#include "text/json.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;

constexpr const char* index_name = "checkpoint.json";

/// STEM.EXT or, if the user has a file of that name, STEM-2.EXT and so on.
std::string free_name(const fs::path& folder, const std::string& stem, std::string_view extension) {
  std::string name = fmt::format("{}{}", stem, extension);
  for (int number = 2; fs::exists(fs::symlink_status(folder / name)); ++number) {
    name = fmt::format("{}-{}{}", stem, number, extension);
  }
  return name;
}

template <class Produce>
StoredFile store(const fs::path& folder, std::string name, const Produce& produce) {
  StoredFile stored{std::move(name)};
  OutputFile file(folder / stored.name);
  produce([&](Bytes bytes) {
    file.write(bytes);
    stored.bytes += bytes.size();
    stored.crc32 = checksum(bytes, stored.crc32);
  });
  add_to_journal(folder, stored);
  file.commit();
  return stored;
}

std::uint32_t checksum_of(const ByteSource& file) {
  std::uint32_t sum = 0;
  file.read_all([&](Bytes piece) { sum = checksum(piece, sum); });
  return sum;
}

/// What `load` makes of the file, if that is as it was stored.
template <class Load>
auto load_verified(const fs::path& folder, const StoredFile& stored, const Load& load) {
  const fs::path path = folder / stored.name;
  const auto damaged = [&](const std::string& cause) {
    fail("the checkpoint is damaged: {} {}", path.string(), cause);
  };
  if (!fs::exists(path)) damaged("is missing");
  const ByteSource file(path);
  if (file.size() != stored.bytes) {
    damaged(fmt::format("has {} bytes, not {}", file.size(), stored.bytes));
  }
  if (checksum_of(file) != stored.crc32) damaged("does not match its checksum");
  auto loaded = load(path);
  file.require_unchanged();
  return loaded;
}

/// So that after a power cut, no later change has outlived an earlier one. Not every file system
/// can do this, and a save is still worth having there.
void flush_names(const fs::path& folder) {
  if (const File opened{std::fopen(folder.c_str(), "r")}) flush_to_disk(opened.get());
}

bool is_named(const StoredFile& file, const std::optional<Checkpoint>& checkpoint) {
  return checkpoint && std::ranges::count(checkpoint->files(), file.name, &StoredFile::name) > 0;
}

}  // namespace

std::uint32_t checksum(Bytes bytes, std::uint32_t so_far) {
  if (bytes.empty()) return so_far;  // zlib takes a null pointer as a request to start over
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

Shapes Checkpoint::trained_shapes() const {
  const int rank = training ? training->recipe.lora : 0;
  return rank > 0 ? adapter_shapes(architecture, rank) : weight_shapes(architecture);
}

std::vector<StoredFile> Checkpoint::files() const {
  const TrainingState state = training.value_or(TrainingState{});
  std::vector<StoredFile> all;
  for (const auto& file : {tokenizer, weights, base, state.weights, state.optimizer}) {
    if (file) all.push_back(*file);
  }
  for (const auto& [name, file] : text_files) all.push_back(file);
  return all;
}

std::optional<Checkpoint> read_checkpoint(const fs::path& folder) {
  const fs::path path = folder / index_name;
  std::error_code absent;
  if (!fs::exists(path, absent)) return std::nullopt;
  const std::string text = read_json_text(path);
  try {
    return parse_checkpoint(text);
  } catch (const Unsupported& error) {
    unsupported("{}: {}", path.string(), error.what());
  } catch (const std::exception& error) {
    fail("the checkpoint is damaged: {}: {}", path.string(), error.what());
  }
}

void commit_checkpoint(const fs::path& folder, const Checkpoint& checkpoint,
                       const Checkpoint& earlier) {
  std::vector<StoredFile> outdated = earlier.files();
  std::erase_if(outdated, [&](const StoredFile& file) { return is_named(file, checkpoint); });
  for (const StoredFile& file : outdated) add_to_journal(folder, file);

  flush_names(folder);
  write_file(folder / index_name, format_checkpoint(checkpoint));
  flush_names(folder);

  std::error_code stays;
  for (const StoredFile& file : outdated) fs::remove(folder / file.name, stays);
  remove_journal(folder);
}

void remove_leftovers(const fs::path& folder) {
  const std::optional<Checkpoint> checkpoint = read_checkpoint(folder);
  for (const StoredFile& file : read_journal(folder)) {
    if (is_named(file, checkpoint)) continue;
    // The user may have put another file there since.
    const auto found = ByteSource::watch(folder / file.name);
    if (found && found->size() == file.bytes && checksum_of(*found) == file.crc32) {
      fs::remove(folder / file.name);
    }
  }
  remove_journal(folder);
}

void require_empty(const fs::path& folder) {
  if (folder.empty()) fail("the output folder's name is empty");
  std::error_code absent;
  if (!fs::exists(folder, absent)) return;
  if (!fs::is_directory(folder)) fail("{} is a file, not a folder", folder.string());
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.filename().string().starts_with('.')) continue;
    fail("{} has other files, such as {}; name a new or empty folder", folder.string(),
         file.filename().string());
  }
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("cannot create {}: {}", folder.string(), error.message());
}

StoredFile store_arrays(const fs::path& folder, const std::string& stem, const Weights& arrays) {
  return store(folder, free_name(folder, stem, ".safetensors"),
               [&](const auto& write) { write_safetensors(arrays, write); });
}

StoredFile store_text(const fs::path& folder, const fs::path& name, const std::string& text) {
  return store(folder, free_name(folder, name.stem(), name.extension().string()),
               [&](const auto& write) { write(std::as_bytes(std::span(text))); });
}

bool needs_text_files(const Architecture& architecture, const TextFormat& format) {
  const std::optional<Token> end = format.tokenizer.find(end_of_text);
  return !architecture.config.empty() || !format.opening.empty() ||
         format.ends != (end ? Tokens{*end} : Tokens()) ||
         (format.chat_template && !format.chat_template->is_plain());
}

TextFiles store_text_format(const fs::path& folder, const TextFormat& format,
                            Checkpoint& checkpoint) {
  TextFiles files = text_files(format);
  checkpoint.tokenizer =
      store_text(folder, "tokenizer.json", files.extract("tokenizer.json").mapped());
  if (!needs_text_files(checkpoint.architecture, format)) return files;
  for (const auto& [name, text] : files)
    checkpoint.text_files[name] = store_text(folder, name, text);
  return {};
}

Weights load_arrays(const fs::path& folder, const StoredFile& file) {
  return load_verified(folder, file, [](const fs::path& path) { return load_safetensors(path); });
}

Weights load_weights(const fs::path& folder, const StoredFile& file, const Shapes& shapes) {
  Weights weights = load_arrays(folder, file);
  require_shapes(weights, shapes, "the checkpoint is damaged: " + (folder / file.name).string());
  return weights;
}

TextFormat load_text_format(const fs::path& folder, const Checkpoint& checkpoint) {
  // The largest vocabulary that a run may learn is past the usual limit on JSON.
  constexpr std::int64_t most_bytes = 1 << 30;
  const StoredFile& tokenizer = checkpoint.tokenizer.value();
  if (checkpoint.text_files.empty()) {
    TextFormat format(load_verified(folder, tokenizer, [&](const fs::path& path) {
      return Tokenizer(load_vocabulary(path, most_bytes));
    }));
    if (checkpoint.chat) format.ensure_chat_template();
    return format;
  }
  const auto load = [&](const StoredFile& file) {
    return load_verified(folder, file, [](const fs::path& path) { return read_file(path); });
  };
  TextFiles files = {{"tokenizer.json", load(tokenizer)}};
  for (const auto& [name, file] : checkpoint.text_files) files[name] = load(file);
  return parse_text_format(files, folder);
}

}  // namespace shoal::gpt
