#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error_kinds.h"
#include "hub/catalog.h"
#include "onnx/import/download.h"
#include "platform/files.h"
#include "speech/errors.h"
#include "speech/models/families.h"
#include "text/json.h"

namespace shoal::speech {
namespace {

namespace fs = std::filesystem;

/// Runs `open` on a JSON file, and blames the file for what is missing from it.
template <class Open>
std::unique_ptr<Family> with_json(const fs::path& file, const Open& open) try {
  return open(Json::parse(read_json_text(file)));
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  fail("{} is damaged, or not a speech model's: {}", file.string(),
       cause.substr(cause.find("] ") + 2));
}

fs::path network_in(const fs::path& folder) {
  if (fs::path usual = in_any_case(folder / "onnx/model.onnx"); fs::exists(usual)) return usual;
  return hub::model_file(folder, nullptr);
}

[[noreturn]] void refuse_incomplete(const fs::path& network) {
  fail(
      "{} is not a whole speech model: Piper needs {}.json beside it, Kokoro tokenizer.json, and "
      "Kitten config.json and voices.npz",
      network.string(), network.filename().string());
}

std::unique_ptr<Family> recognize(const fs::path& network, const fs::path& voice_folder) {
  const fs::path folder = fs::absolute(network).parent_path();
  const fs::path piper_config = in_any_case(network.string() + ".json");
  for (const fs::path& root : {folder, folder.parent_path()}) {
    if (fs::exists(piper_config) || !fs::exists(root / "tokenizer.json")) continue;
    return with_json(root / "tokenizer.json", [&](const Json& tokenizer) {
      return open_kokoro(tokenizer, voice_folder.empty() ? root / "voices" : voice_folder);
    });
  }
  if (!voice_folder.empty()) throw UnusedVoiceFolder("only Kokoro takes a folder of voices");
  if (fs::exists(piper_config)) {
    return with_json(piper_config, std::bind_front(open_piper, network));
  }
  if (const fs::path config = folder / "config.json"; fs::exists(config)) {
    return with_json(config, std::bind_front(open_kitten, folder));
  }
  refuse_incomplete(network);
}

}  // namespace

std::unique_ptr<const Family> open_family(const fs::path& path, const fs::path& voice_folder) {
  if (!fs::exists(path)) throw SystemError(ENOENT, path.string() + ": no such file or folder");
  const fs::path network = fs::is_directory(path) ? network_in(path) : path;
  std::unique_ptr<Family> family = recognize(network, voice_folder);
  family->network = network;
  return family;
}

void check_download(const hub::Offers& files) {
  const auto network = std::ranges::find_if(files, hub::is_onnx, &hub::Offer::name);
  const auto find = [&](std::string_view ending) {
    return std::ranges::find_if(
        files, [&](const hub::Offer& file) { return lower_case(file.name).ends_with(ending); });
  };
  // Kokoro's tokeniser is a list of phonemes, and a text model's is hundreds of times as long.
  constexpr std::uint64_t most_phoneme_bytes = 1 << 16;
  const auto tokenizer = find("/tokenizer.json");
  if (find(".onnx.json") == files.end() && find(".npz") == files.end() &&
      (tokenizer == files.end() || tokenizer->size > most_phoneme_bytes)) {
    refuse_incomplete(network->name);
  }
  onnx::check_download(files);
}

bool Family::append(Tokens& tokens, char32_t symbol) const {
  const auto found = vocabulary.find(symbol);
  if (found == vocabulary.end()) return false;
  tokens.ids.insert(tokens.ids.end(), found->second.begin(), found->second.end());
  return true;
}

StyleTable mix_styles(const std::vector<Share>& mix,
                      const std::function<StyleTable(std::size_t voice)>& table_of) {
  StyleTable mixed;
  for (const auto& [voice, weight] : mix) {
    const StyleTable table = table_of(voice);
    mixed.resize(mixed.empty() ? table.size() : std::min(mixed.size(), table.size()));
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] += weight * table[i];
  }
  return mixed;
}

std::map<std::string, Array> style_inputs(const Tokens& tokens, const StyleTable& styles,
                                          std::size_t row, float speed) {
  row = std::min<std::size_t>(row, styles.size() / style_width - 1);
  const float* first = &styles[row * style_width];
  return {{"input_ids", Array(tokens.ids, {1, std::ssize(tokens.ids)})},
          {"style", Array(std::vector(first, first + style_width), {1, style_width})},
          {"speed", Array(std::vector{speed}, {1})}};
}

void make_default(std::vector<Voice>& voices, std::string_view name) {
  std::ranges::stable_partition(
      voices, [&](const Voice& voice) { return voice.name == name || voice.alias == name; });
}

}  // namespace shoal::speech
