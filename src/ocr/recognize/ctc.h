#pragma once

// From the recognition network's steps to text. Its classes are a blank, the dictionary's entries,
// then a space.

#include "ocr/recognize/recognizer.h"

namespace shoal::ocr {

/// What the network says of one narrow slice of a line.
struct Step {
  int best = 0;           ///< the likeliest class
  float probability = 0;  ///< of that class
  float space = 0;        ///< the probability of a space
};

/// Appends the steps of a window whose first `shared` steps repeat the last of `steps`. The two
/// meet between characters, near the middle of what they share.
void append_window(std::vector<Step>& steps, std::span<const Step> window, std::size_t shared);

/// Words are placed in steps from the start.
Reading decode(std::span<const Step> steps, std::span<const std::string> dictionary);

}  // namespace shoal::ocr
