#include "lm/tokenizer/added_tokens.h"

#include <utility>

#include "lm/tokenizer/unicode.h"

namespace shoal::gpt {

void AddedTokens::add(const std::string& text, const AddedToken& token) {
  if (text.empty()) return;
  tokens_.emplace(text, token);
  lengths_[static_cast<unsigned char>(text.front())].insert(text.size());
}

const AddedTokens::Entry* AddedTokens::prefix_of(std::string_view text) const {
  for (const std::size_t length : lengths_[static_cast<unsigned char>(text.front())]) {
    const auto found = tokens_.find(text.substr(0, length));
    if (found != tokens_.end()) return &*found;
  }
  return nullptr;
}

void AddedTokens::split(std::string_view text, Tokens& tokens, const TextSink& sink) const {
  for (std::size_t at = 0; at < text.size() && !tokens_.empty();) {
    const Entry* found = prefix_of(text.substr(at));
    if (found == nullptr) {
      ++at;
      continue;
    }
    const auto& [spelled, added] = *found;
    const std::string_view before =
        added.lstrip ? trim_end(text.substr(0, at)) : text.substr(0, at);
    if (!before.empty()) sink(before);
    tokens.push_back(added.token);
    text.remove_prefix(std::exchange(at, 0) + spelled.size());
    if (added.rstrip) text = trim_start(text);
  }
  if (!text.empty()) sink(text);
}

}  // namespace shoal::gpt
