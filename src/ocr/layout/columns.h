#pragma once

#include "ocr/layout/stacks.h"

namespace shoal::ocr {

/// Divides a page at the gutters between its columns of text. The regions come in reading order,
/// and each is to be read row by row.
std::vector<Items> regions_of(std::span<const Stack> stacks);

}  // namespace shoal::ocr
