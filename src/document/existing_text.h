#pragma once

#include "image/page.h"
#include "ocr/found.h"

namespace shoal::document {

/// A PDF's own lines, as if they had been recognised. Those whose font does not say what its
/// characters are, are left out.
std::vector<ocr::Found> existing_lines(std::span<const std::vector<image::PdfWord>> lines);

}  // namespace shoal::document
