#pragma once

#include <optional>
#include <vector>

#include "ocr/geometry.h"

namespace shoal::ocr {

/// A line, before the page's layout is known.
struct Found {
  Box box;
  std::string text = {};
  std::vector<WordSpan> words = {};  ///< placed in pixels from the middle of the box
  bool embedded = false;             ///< it is a PDF's own text
  std::optional<Box> rule = {};      ///< one that runs under it, and past its ends
};

inline std::string joined(std::span<const WordSpan> words) {
  std::string text;
  for (const WordSpan& word : words) text += (text.empty() ? "" : " ") + word.text;
  return text;
}

}  // namespace shoal::ocr
