#include "backend/gpu/unused_functions.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace shoal::gpu {
namespace {

bool is_in_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

/// Up to the brace that closes its body.
std::string_view function_at_start(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return text.substr(0, at + 1);
    if (text.substr(at, 2) == "//") at = std::min(text.find('\n', at), text.size());
  }
  return text;
}

}  // namespace

std::string without_unused_functions(std::string_view wgsl) {
  constexpr std::string_view opening = "\nfn ";
  std::vector<std::string_view> parts;
  /// Each one's place in `parts`.
  std::unordered_map<std::string_view, std::size_t> unused;
  std::vector<std::size_t> to_scan;
  while (!wgsl.empty()) {
    const bool is_function = wgsl.starts_with(opening);
    const std::string_view part =
        is_function ? function_at_start(wgsl) : wgsl.substr(0, wgsl.find(opening));
    const std::string_view name =
        is_function ? part.substr(0, part.find('(')).substr(opening.size()) : "main";
    if (name == "main" || !unused.emplace(name, parts.size()).second) {
      to_scan.push_back(parts.size());
    }
    parts.push_back(part);
    wgsl.remove_prefix(part.size());
  }

  while (!to_scan.empty()) {
    const std::string_view part = parts[to_scan.back()];
    to_scan.pop_back();
    for (std::size_t end = part.find('('); end != part.npos; end = part.find('(', end + 1)) {
      std::size_t start = end;
      while (start > 0 && is_in_name(part[start - 1])) --start;
      if (const auto called = unused.extract(part.substr(start, end - start))) {
        to_scan.push_back(called.mapped());
      }
    }
  }

  for (const auto& [name, place] : unused) parts[place] = {};
  std::string kept;
  for (const std::string_view part : parts) kept += part;
  return kept;
}

}  // namespace shoal::gpu
