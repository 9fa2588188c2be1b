#pragma once

// How espeak-ng is asked for a sentence's words, where their text alone would mislead it.

#include "speech/text/normalizer.h"

namespace shoal::speech {

/// Fills in each word's `request`: a homograph's phonemes, an abbreviation in full, or its text.
void write_requests(std::vector<SpokenWord>& words, std::string_view language);

}  // namespace shoal::speech
