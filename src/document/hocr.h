#pragma once

// hOCR 1.2, as XHTML. A document is its head, its pages and its foot.

#include <shoal/ocr.h>

#include <span>
#include <string_view>

namespace shoal::document {

std::string_view hocr_head();

/// `index` counts the document's pages from 0.
std::string hocr_page(int index, std::string_view file, const Image& image,
                      std::span<const ocr::Line> lines);

std::string_view hocr_foot();

}  // namespace shoal::document
