#pragma once

// Words such as "read" and "wind", whose sound depends on their sense.

#include <string_view>
#include <vector>

namespace shoal::speech {

/// For each of a sentence's words and pause marks, espeak-ng's phonemes of the sense that it has
/// there; or nothing, if it is no homograph.
std::vector<std::string_view> choose_homographs(const std::vector<std::string_view>& tokens,
                                                bool is_american);

}  // namespace shoal::speech
