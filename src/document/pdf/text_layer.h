#pragma once

#include <shoal/ocr.h>

#include <qpdf/QPDFMatrix.hh>

#include "document/pdf/font.h"

namespace shoal::document {

/// A deflated content stream that stretches unseen text over the recognised words. `matrix` leads
/// from pixels, with y pointing down, to the page's units, and `font_name` is among its resources.
std::string text_layer(std::span<const ocr::Line> lines, const QPDFMatrix& matrix, HiddenFont& font,
                       std::string_view font_name);

}  // namespace shoal::document
