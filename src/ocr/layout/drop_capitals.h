#pragma once

#include "ocr/found.h"

namespace shoal::ocr {

/// Makes each large initial part of the line that it starts.
void attach_drop_capitals(std::vector<Found>& lines);

}  // namespace shoal::ocr
