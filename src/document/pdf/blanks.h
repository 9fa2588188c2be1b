#pragma once

// White space that steers Poppler's reading order, without moving a word.

#include "document/pdf/line_setting.h"
#include "document/pdf/runs.h"

namespace shoal::document {

/// Makes a run one block, with blanks between the cells of a row and between rows that are far
/// apart. Otherwise level paragraphs of two columns pass for a table, and are read across.
void tie_together(const Run& run, std::span<LineSetting> settings);

}  // namespace shoal::document
