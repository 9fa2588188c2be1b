#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::speech {

/// Cuts a clause's phonemes into a piece for each word, given how the words sound alone. Spaces do
/// not tell: espeak-ng runs "of the" together, and makes several words of "iPhone". The pieces
/// add up to `clause`.
std::vector<std::u32string> divide_among(std::u32string_view clause,
                                         std::span<const std::u32string> words);

}  // namespace shoal::speech
