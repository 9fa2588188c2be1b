#pragma once

#include "document/pdf/line_setting.h"
#include "document/pdf/runs.h"

namespace shoal::document {

/// The size of type for each line. Extractors group lines of equal size, and measure a gutter and
/// the space between lines in it. So a paragraph has one size, and most share the page's.
std::vector<float> type_sizes(std::span<const ocr::Line> lines, std::span<const ocr::Box> boxes);

/// Poppler's block takes in lines of its own size just above and below it, and all but tiny type
/// within its bounds. So of two runs that touch, the shorter gets smaller type.
void set_runs_apart(std::span<const Run> runs, std::span<LineSetting> settings);

}  // namespace shoal::document
