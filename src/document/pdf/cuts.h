#pragma once

// Poppler puts a block after those that overlap it from above, and after those to its left unless
// a third lies between them in height. First it widens each block until it meets a level one. So it
// follows any order that comes from cutting the page in two again and again, if a blank lies along
// each cut.

#include "document/pdf/line_setting.h"
#include "document/pdf/runs.h"

namespace shoal::document {

/// Cuts the page between its runs, draws lines back from each gutter, and returns the blanks that
/// mark the cuts, each with the line that it goes before.
std::vector<std::pair<std::size_t, ocr::Box>> cut_page(std::span<const Run> runs,
                                                       std::span<LineSetting> settings);

}  // namespace shoal::document
