#pragma once

// Keeps text that a PDF has already from being read a second time.

#include "ocr/found.h"

namespace shoal::ocr {

/// Whether anything but the `known` lines could be text. With none of those, anything could.
bool has_other_marks(const Image& image, std::span<const Found> known);

/// Whether known lines fill the box.
bool is_known(const Box& box, std::span<const Found> known);

void remove_known_words(std::vector<Found>& lines, std::span<const Found> known);

}  // namespace shoal::ocr
