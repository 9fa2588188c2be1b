#pragma once

#include <shoal/ocr.h>

#include <span>

#include "document/pdf_font.h"

namespace shoal::document {

/// A PDF whose pages are images, with unseen text over each word. Each call returns the file's next
/// bytes, so no page is kept.
class SearchablePdf {
 public:
  std::string add_page(const Image& image, std::span<const ocr::Line> lines);
  std::string finish();

 private:
  PdfObjects objects_;
  int tree_number_ = objects_.reserve();
  int font_number_ = objects_.reserve();
  HiddenFont font_;
  std::vector<int> pages_;
};

}  // namespace shoal::document
