#pragma once

#include <shoal/ocr.h>

namespace shoal::ocr {

/// Outlines the lines, in a colour for each row, with a dot where each one starts.
void draw_boxes(Image& image, const std::vector<Line>& lines);

}  // namespace shoal::ocr
