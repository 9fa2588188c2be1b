#include <shoal/speech.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "speech/models/family.h"
#include "speech/text/unicode.h"
#include "text/json.h"

namespace shoal::speech {

std::filesystem::path download(const std::string& model, const hub::Progress& progress) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path)) return model;
  return hub::model_file(model, progress, check_download);
}

std::vector<Voice> piper_voices(const hub::Progress& progress) {
  const std::filesystem::path file =
      hub::model_folder("rhasspy/piper-voices:voices.json", progress) / "voices.json";
  const auto index = nlohmann::ordered_json::parse(read_json_text(file), nullptr, false);
  if (!index.is_object()) fail("{} is not an index of voices", file.string());
  std::vector<Voice> voices;
  for (const auto& [name, entry] : index.items()) {
    std::string language = fold_case(name.substr(0, name.find('-')));
    std::ranges::replace(language, '_', '-');
    voices.push_back({name, "", language});
  }
  return voices;
}

}  // namespace shoal::speech
