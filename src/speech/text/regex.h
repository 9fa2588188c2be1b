#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::speech {

/// The whole match, then each group. One that took no part is empty.
using Match = std::vector<std::string_view>;

/// In PCRE2's syntax, with Unicode's own \w and \b. Each alternative of a look-behind needs a fixed
/// length. Threads may share one.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  /// The match that starts at `at`. Look-behind sees the text before it.
  [[nodiscard]] std::optional<Match> match_at(std::string_view text, std::size_t at = 0) const;
  [[nodiscard]] bool matches(std::string_view whole) const;
  [[nodiscard]] bool is_in(std::string_view text) const;
  /// `$1` in the replacement is the first group.
  [[nodiscard]] std::string replace(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace shoal::speech
