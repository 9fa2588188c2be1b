#pragma once

#include "ocr/found.h"

namespace shoal::ocr {

/// Removes what the networks saw in photographs, frames and specks.
void remove_stray_marks(std::vector<Found>& lines);

}  // namespace shoal::ocr
