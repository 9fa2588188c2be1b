#include "gpt/checkpoint.h"

#include <zlib.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "io/files.h"
#include "io/json.h"
#include "io/safetensors.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;

constexpr const char* index_name = "checkpoint.json";

template <class Produce>
StoredFile store(const fs::path& folder, std::string name, const Produce& produce) {
  StoredFile stored{std::move(name)};
  OutputFile file(folder / stored.name);
  produce([&](Bytes bytes) {
    file.write(bytes);
    stored.bytes += bytes.size();
    stored.crc32 = checksum(bytes, stored.crc32);
  });
  file.commit();
  return stored;
}

fs::path verified(const fs::path& folder, const StoredFile& stored) {
  fs::path path = folder / stored.name;
  const auto damaged = [&](const std::string& cause) {
    fail("the checkpoint is damaged: {} {}", path.string(), cause);
  };
  if (!fs::exists(path)) damaged("is missing");
  const MappedFile file(path);
  if (file.bytes().size() != stored.bytes) {
    damaged(fmt::format("has {} bytes, not {}", file.bytes().size(), stored.bytes));
  }
  if (checksum(file.bytes()) != stored.crc32) damaged("does not match its checksum");
  return path;
}

/// So that after a power cut, no later change has outlived an earlier one. Not every file system
/// can do this, and a save is still worth having there.
void flush_names(const fs::path& folder) {
  if (const File opened{std::fopen(folder.c_str(), "r")}) flush_to_disk(opened.get());
}

/// The arrays of a step, or the draft of a file whose writer was killed.
bool is_ours(const fs::path& file) {
  const std::string name = file.filename();
  const std::size_t dash = name.find('-');
  const std::string kind = name.substr(0, dash);
  // An empty draft may be waiting for the end of the run, as a profile's does.
  if (std::error_code gone; kind == ".shoal") return !fs::is_empty(file, gone);
  const std::size_t end = name.find_first_not_of("0123456789", dash + 1);
  return (kind == "weights" || kind == "optimizer") && end != name.npos &&
         name.substr(end) == ".safetensors";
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

void commit_checkpoint(const fs::path& folder, const Checkpoint& checkpoint) {
  flush_names(folder);
  write_file(folder / index_name, format_checkpoint(checkpoint));
  flush_names(folder);

  const TrainingState training = checkpoint.training.value_or(TrainingState{});
  std::set<std::string> named;
  for (const auto& file : {checkpoint.weights, training.weights, training.optimizer}) {
    if (file) named.insert(file->name);
  }
  for (const fs::path& file : fs::directory_iterator(folder)) {
    std::error_code stays;
    if (is_ours(file) && !named.contains(file.filename())) fs::remove(file, stays);
  }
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
  return store(folder, stem + ".safetensors",
               [&](const auto& write) { write_safetensors(arrays, write); });
}

StoredFile store_tokenizer(const fs::path& folder, const Tokenizer& tokenizer) {
  const std::string text = to_json(tokenizer.vocabulary());
  return store(folder, "tokenizer.json",
               [&](const auto& write) { write(std::as_bytes(std::span(text))); });
}

Weights load_arrays(const fs::path& folder, const StoredFile& file) {
  return load_safetensors(verified(folder, file));
}

Weights load_weights(const fs::path& folder, const StoredFile& file, const Shapes& shapes) {
  Weights weights = load_arrays(folder, file);
  require_shapes(weights, shapes, "the checkpoint is damaged: " + (folder / file.name).string());
  return weights;
}

Tokenizer load_tokenizer(const fs::path& folder, const Checkpoint& checkpoint) {
  return Tokenizer(load_vocabulary(verified(folder, checkpoint.tokenizer.value())));
}

}  // namespace shoal::gpt
