#pragma once

// What a printed page adds to its words.

#include <cstdint>
#include <string>
#include <string_view>

namespace shoal::speech {

/// A token without marks such as "[1]" or "†" at its end.
std::string without_footnote_marks(std::string token);

/// What a hyphen at a line's end stands for.
enum class Break : std::uint8_t {
  /// There is none, or the word ends there, as in "pre- and post-war".
  none,
  /// It belongs to the word, as in "well-known".
  compound,
  syllable,
};

Break break_between(std::string_view line_end, std::string_view line_start);

}  // namespace shoal::speech
