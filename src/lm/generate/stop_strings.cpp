#include "lm/generate/stop_strings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "lm/tokenizer/unicode.h"

namespace shoal::gpt {

StopStrings::StopStrings(const std::vector<std::string>& stops) : stops_(stops) {
  for (const std::string& stop : stops) {
    if (stop.empty()) fail("a stop string must not be empty");
    if (valid_length(stop) < stop.size()) fail("a stop string is not UTF-8");
  }
}

std::string StopStrings::write(std::string_view text) {
  if (has_stopped_) return "";
  held_ += text;
  std::size_t end = held_.npos;
  for (const std::string& stop : stops_) end = std::min(end, held_.find(stop));
  has_stopped_ = end != held_.npos;
  if (has_stopped_) return finish().substr(0, end);

  const auto may_start_one = [&](std::string_view rest) {
    return std::ranges::any_of(stops_, [&](const auto& stop) { return stop.starts_with(rest); });
  };
  end = 0;
  while (end < held_.size() && !may_start_one(std::string_view(held_).substr(end))) ++end;
  std::string passed = held_.substr(0, end);
  held_.erase(0, end);
  return passed;
}

std::string StopStrings::finish() { return std::exchange(held_, ""); }

}  // namespace shoal::gpt
