#pragma once

// The recogniser and a PDF both give characters as they are shown, from left to right. Unicode
// stores Arabic and Hebrew in the order in which they are read.

#include <vector>

#include "ocr/geometry.h"

namespace shoal::ocr {

/// How many more letters run from right to left than from left to right.
int right_to_left_excess(std::string_view text);

/// A line's words, which come as they are shown.
std::vector<WordSpan> in_logical_order(std::vector<WordSpan> shown);

std::string in_visual_order(const std::string& word);

}  // namespace shoal::ocr
