#pragma once

#include <set>
#include <unordered_map>

#include "lm/tokenizer/vocabulary.h"

namespace shoal::gpt {

struct HashText : std::hash<std::string_view> {
  using is_transparent = void;
};

/// It can be searched with a view.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, HashText, std::equal_to<>>;

/// Finds added tokens in text: the leftmost, and of those the longest.
class AddedTokens {
 public:
  void add(const std::string& text, const AddedToken& token);

  /// Appends the tokens that it finds, and gives the text around them to `sink`, in order.
  void split(std::string_view text, Tokens& tokens, const TextSink& sink) const;

  [[nodiscard]] bool has_prefix_of(std::string_view text) const {
    return prefix_of(text) != nullptr;
  }

 private:
  using Entry = TextMap<AddedToken>::value_type;
  [[nodiscard]] const Entry* prefix_of(std::string_view text) const;

  TextMap<AddedToken> tokens_;
  /// The lengths of the tokens that begin with each byte, longest first.
  std::vector<std::set<std::size_t, std::greater<>>> lengths_{256};
};

}  // namespace shoal::gpt
