#pragma once

#include <shoal/document.h>

#include "base/export.h"

namespace shoal::document {

struct EmbeddedText {
  std::vector<ocr::Line> lines;  ///< in reading order, without their words
  bool is_whole = false;         ///< the page has no other marks, so OCR would add nothing
};

/// The text that a PDF's page has already, which needs no model.
SHOAL_PRIVATE_API EmbeddedText embedded_text(const Page& page);

}  // namespace shoal::document
