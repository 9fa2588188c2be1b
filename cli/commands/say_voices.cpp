#include "commands/say_voices.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "progress.h"
#include "speech/text/unicode.h"
#include "text/json.h"

namespace shoal::cli {

std::vector<speech::Voice> piper_voices(std::string_view first) {
  const std::filesystem::path file =
      hub::model_folder("rhasspy/piper-voices:voices.json", download_progress()) / "voices.json";
  const Json index = Json::parse(read_json_text(file), nullptr, false);
  if (!index.is_object()) fail("{} is not an index of voices", file.string());
  std::vector<speech::Voice> voices;
  for (const auto& [name, entry] : index.items()) {
    std::string language = speech::fold_case(name.substr(0, name.find('-')));
    std::ranges::replace(language, '_', '-');
    voices.push_back({name, "", language});
  }
  std::ranges::stable_partition(voices, [&](const auto& voice) { return voice.name == first; });
  return voices;
}

void list_voices(const std::vector<speech::Voice>& voices, Report& report) {
  std::size_t width = 0;
  for (const speech::Voice& voice : voices) width = std::max(width, voice.name.size());
  Json entries = Json::array();
  for (const auto& [name, alias, language] : voices) {
    entries.push_back(
        {{"name", name}, {"alias", alias.empty() ? Json() : Json(alias)}, {"language", language}});
    if (report.wanted()) continue;
    fmt::print("{:<{}}  {}{}{}\n", name, width, language, alias.empty() ? "" : "  ", alias);
  }
  report.set_json("voices", entries);
}

}  // namespace shoal::cli
