#pragma once

#include "ocr/found.h"

namespace shoal::ocr {

/// Shortens or removes boxes that reach over the ink of a longer line, so that it is read once.
void remove_repeats(const Image& image, std::vector<Box>& boxes);

/// Removes superscripts and subscripts that their line has read too. Boxes cannot tell this, since
/// the recogniser may or may not read a mark that the edge of a line cuts.
void remove_repeated_marks(std::vector<Found>& lines);

}  // namespace shoal::ocr
