#include "commands/say_voices.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

namespace shoal::cli {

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
