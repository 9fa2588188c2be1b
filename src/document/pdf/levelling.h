#pragma once

// Poppler knows only level lines. It orders them by their baselines, and takes words for one line
// if those are within half the type's size.

#include "document/pdf/line_setting.h"
#include "document/pdf/runs.h"

namespace shoal::document {

/// The level box through the middle of a line, from its first word to its last.
ocr::Box level_box(const ocr::Line& line, float size);

/// Moves a run's lines up or down, as little as keeps each row together and under the one before.
void level_rows(const Run& run, std::span<LineSetting> settings);

/// The same lines, with the pieces of each sideways one joined, so that it can stand as one word.
std::vector<ocr::Line> with_sideways_whole(std::span<const ocr::Line> lines);

/// Poppler takes a sideways block to come before all that are level with it, and yet after all to
/// its left, which swaps columns. So a chart's label or a note in the margin passes for one narrow,
/// upright word. Where much text is sideways, it needs its own direction to be in order.
void stand_upright(std::span<const ocr::Line> lines, std::span<const ocr::Box> boxes,
                   std::span<LineSetting> settings);

}  // namespace shoal::document
