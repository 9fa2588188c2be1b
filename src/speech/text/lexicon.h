#pragma once

#include <shoal/speech.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace shoal::speech {

/// The IPA of a lexicon's value, as espeak-ng would write it; empty for a respelling.
std::u32string ipa_of(std::string_view pronunciation);

/// Finds a lexicon's words in text. One that is all capitals matches only itself, so that "US" does
/// not change "us". The others match in any case.
class LexiconIndex {
 public:
  explicit LexiconIndex(const Lexicon& lexicon);

  struct Found {
    std::size_t length;
    std::string_view pronunciation;
  };

  /// The longest entry that `text` starts with, and that does not end inside a word.
  [[nodiscard]] std::optional<Found> find(std::string_view text) const;

 private:
  using Entries = std::map<std::string, std::string, std::less<>>;
  Entries exact_;
  Entries any_case_;
  std::size_t longest_ = 0;
};

}  // namespace shoal::speech
