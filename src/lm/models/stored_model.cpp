#include "lm/models/stored_model.h"

#include <set>

#include "base/error.h"
#include "formats/parsing.h"
#include "formats/safetensors/safetensors.h"
#include "lm/models/checkpoint.h"
#include "lm/models/config.h"
#include "lm/models/gguf_model.h"
#include "platform/files.h"
#include "text/encoding.h"
#include "text/json.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;

constexpr const char* single_file = "model.safetensors";
constexpr const char* index_file = "model.safetensors.index.json";

StoredTensors open_shards(const fs::path& index) {
  const std::string text = read_json_text(index);
  const std::set<std::string> shards = parsing(index.string(), "an index of shards", [&] {
    const nlohmann::json root = nlohmann::json::parse(text);
    std::set<std::string> names;
    for (const std::string name : root.at("weight_map")) {
      if (name.find_first_of("/\\") != name.npos) fail("{} lies outside the folder", name);
      names.insert(name);
    }
    return names;
  });
  StoredTensors tensors;
  for (const std::string& shard : shards) {
    StoredTensors more = open_safetensors(index.parent_path() / shard);
    tensors.merge(more);
    if (!more.empty()) fail("{}: two shards hold {}", index.string(), more.begin()->first);
  }
  return tensors;
}

/// Without what older files hold besides weights, and whether or not they were saved with a head.
StoredTensors in_usual_names(const Architecture& architecture, StoredTensors stored) {
  const bool is_gpt2 = architecture.config.empty();
  StoredTensors tensors;
  for (auto& [given, tensor] : stored) {
    std::string name = given;
    if (name.ends_with(".attn.bias") || name.ends_with(".attn.masked_bias") ||
        name.ends_with("rotary_emb.inv_freq") || (architecture.tied && name == "lm_head.weight")) {
      continue;
    }
    if (is_gpt2 && name.starts_with("transformer.")) name.erase(0, name.find('.') + 1);
    if (!is_gpt2 && !name.starts_with("model.") && name != "lm_head.weight")
      name.insert(0, "model.");
    tensors.emplace(std::move(name), std::move(tensor));
  }
  return tensors;
}

StoredModel load_pretrained(const fs::path& folder) {
  const fs::path config = folder / "config.json";
  Architecture architecture = parse_config(read_json_text(config), config);
  TextFormat text = read_text_format(folder);
  const bool is_sharded = !fs::exists(folder / single_file) && fs::exists(folder / index_file);
  const fs::path file = folder / (is_sharded ? index_file : single_file);
  if (!fs::exists(file) && fs::exists(folder / "pytorch_model.bin")) {
    unsupported("{} has pytorch_model.bin, and Shoal reads safetensors", folder.string());
  }
  StoredWeights weights = gather_weights(
      architecture,
      in_usual_names(architecture, is_sharded ? open_shards(file) : open_safetensors(file)),
      architecture.config.empty() ? Naming::gpt2 : Naming::llama, file);
  return {std::move(architecture), std::move(text), std::move(weights)};
}

StoredModel load_trained(const fs::path& folder, const Checkpoint& checkpoint) try {
  if (!checkpoint.weights) fail("the run in {} has not saved any weights yet", folder.string());
  Weights weights = load_weights(folder, *checkpoint.weights, checkpoint.trained_shapes());
  if (checkpoint.base) {
    weights = merge_adapters(
        load_weights(folder, *checkpoint.base, weight_shapes(checkpoint.architecture)), weights);
  }
  StoredWeights stored;
  for (const auto& [name, weight] : weights) stored[name] = {{StoredTensor::in_memory(weight)}};
  return {checkpoint.architecture, load_text_format(folder, checkpoint), std::move(stored)};
} catch (const Error&) {
  // A run that is still training may have replaced the files meanwhile.
  const std::optional<Checkpoint> latest = read_checkpoint(folder);
  if (!latest || format_checkpoint(*latest) == format_checkpoint(checkpoint)) throw;
  return load_trained(folder, *latest);
}

StoredModel load_folder(const fs::path& folder) {
  if (const std::optional<Checkpoint> checkpoint = read_checkpoint(folder)) {
    return load_trained(folder, *checkpoint);
  }
  if (fs::exists(folder / "config.json")) return load_pretrained(folder);
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (extension_of(file) != ".gguf") continue;
    fail("name a GGUF file itself, such as {}, not its folder", file.string());
  }
  fail("{} holds no model: it has neither checkpoint.json nor config.json", folder.string());
}

std::string text_of(const hub::Offer& file) {
  return file.read ? decode_text(file.read(0, most_json_bytes)) : read_json_text(file.path);
}

}  // namespace

Weights StoredModel::read_weights() const {
  Weights all;
  for (const auto& [name, weight] : weights) all.emplace(name, weight.values());
  return all;
}

void check_download(const hub::Offers& files) {
  if (const hub::Offer& first = files.front(); extension_of(first.path) == ".gguf") {
    if (!first.read) return;
    return check_gguf_header(read_gguf_header(first.name, first.size, first.read), first.name);
  }
  const auto find = [&](const char* name) {
    return std::ranges::find(files, name, [](auto& file) { return file.path.filename(); });
  };
  const auto required = [&](const char* name) {
    if (find(name) == files.end()) unsupported("{} has no {} beside it", files.back().name, name);
    return find(name);
  };
  const auto config = required("config.json");
  parse_config(text_of(*config), config->name);
  required("tokenizer.json");
  TextFiles texts;
  for (const char* name : text_file_names) {
    if (find(name) != files.end()) texts[name] = text_of(*find(name));
  }
  parse_text_format(texts, fs::path(config->name).parent_path());
}

StoredModel load_model(const fs::path& path) {
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && extension_of(path) != ".gguf" &&
      !ByteSource(path).read(0, 4).starts_with("GGUF")) {
    fail("{} is not a model's folder, or a GGUF file", path.string());
  }
  StoredModel model = is_folder ? load_folder(path) : load_gguf_model(path);
  if (model.text.tokenizer.size() > model.architecture.vocabulary) {
    fail("{}: the tokeniser has {} tokens, and the model only {}", path.string(),
         model.text.tokenizer.size(), model.architecture.vocabulary);
  }
  return model;
}

}  // namespace shoal::gpt
