#include "hub/settings.h"

#include <algorithm>
#include <regex>
#include <sstream>

#include "base/error.h"
#include "hub/hub.h"
#include "platform/files.h"
#include "platform/os.h"
#include "text/encoding.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;

/// With "~", "$NAME" and "${NAME}" expanded, since Docker and systemd pass them on as written.
std::optional<fs::path> path_in(const char* variable) {
  std::optional<std::string> text = environment(variable);
  if (!text) return std::nullopt;
  if (text->starts_with('~')) {
    const std::size_t end = std::min(text->find('/'), text->size());
    const std::optional<std::string> home = home_of(text->substr(1, end - 1));
    if (!home) fail("{} is {}, but there is no such home folder", variable, *text);
    text->replace(0, end, *home);
  }
  static const std::regex reference(R"(\$(?:(\w+)|\{(\w+)\}))");
  std::string path;
  for (std::smatch match; std::regex_search(*text, match, reference); text = match.suffix().str()) {
    const std::string name = match.str(match[1].matched ? 1 : 2);
    path += match.prefix().str() + environment(name.c_str()).value_or(match.str());
  }
  return path + *text;
}

fs::path home_folder() {
  if (const auto home = path_in("HF_HOME")) return *home;
  if (const auto cache = path_in("XDG_CACHE_HOME")) return *cache / "huggingface";
  if (const auto user = home_of("")) return fs::path(*user) / ".cache/huggingface";
  fail("there is no place for the model cache: set HF_HOME or HOME");
}

bool is_switched_on(const char* variable) {
  const std::string value = lower_case(environment(variable).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

}  // namespace

fs::path cache_folder() {
  const auto hub_cache = path_in("HF_HUB_CACHE");
  return fs::absolute(hub_cache ? *hub_cache : home_folder()) / "shoal";
}

fs::path client_cache_folder() {
  for (const char* variable : {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}) {
    if (const auto given = path_in(variable)) return *given;
  }
  return home_folder() / "hub";
}

bool progress_bars_disabled() { return is_switched_on("HF_HUB_DISABLE_PROGRESS_BARS"); }

bool is_offline() { return is_switched_on("HF_HUB_OFFLINE"); }

std::string read_endpoint() {
  std::string endpoint = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

std::string read_token() {
  std::string token;
  if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return token;
  for (const char* variable : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    if (std::istringstream(environment(variable).value_or("")) >> token) return token;
  }
  const auto given = path_in("HF_TOKEN_PATH");
  const fs::path file = given ? *given : home_folder() / "token";
  constexpr std::int64_t most_bytes = 1 << 16;
  if (std::error_code absent; fs::exists(file, absent)) {
    std::istringstream(read_text_file(file, most_bytes)) >> token;
  }
  return token;
}

long read_stall_seconds() {
  long seconds = 0;
  std::istringstream(environment("HF_HUB_DOWNLOAD_TIMEOUT").value_or("")) >> seconds;
  return seconds > 0 ? std::min(seconds, 86400L) : 30;
}

}  // namespace shoal::hub
