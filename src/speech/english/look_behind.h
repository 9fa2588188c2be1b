#pragma once

// PCRE2 before 10.43 looks behind only for alternatives of fixed lengths. These list them.

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace shoal::speech {

/// After one of `words`, and then `gap`.
inline std::string after_word(std::initializer_list<std::string_view> words, std::string_view gap) {
  std::string choices;
  for (const std::string_view word : words) choices += fmt::format(R"(|\b{}{})", word, gap);
  return fmt::format("(?<={})", choices.substr(1));
}

/// After `start`, then from `least` to `most` of `repeated`, and then `gap`.
inline std::string after_run(std::string_view start, std::string_view repeated, int least, int most,
                             std::string_view gap) {
  std::string choices;
  for (int count = least; count <= most; ++count) {
    choices += fmt::format("|{}{}{{{}}}{}", start, repeated, count, gap);
  }
  return fmt::format("(?<={})", choices.substr(1));
}

}  // namespace shoal::speech
