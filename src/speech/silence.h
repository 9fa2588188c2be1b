#pragma once

#include <cstddef>
#include <vector>

namespace shoal::speech {

/// Cuts the silence at both ends down to a margin, and fades the ends so that chunks join with no
/// click. Returns how many samples went from the start.
std::size_t trim_silence(std::vector<float>& samples, int rate);

}  // namespace shoal::speech
