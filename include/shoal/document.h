#pragma once

// Documents made of scanned pages, and of the lines that OCR found in them.

#include <shoal/ocr.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace shoal::document {

/// An hOCR 1.2 document, in XHTML, is its head, its pages and its foot.
std::string_view hocr_head();

/// `index` counts the document's pages from 0.
std::string hocr_page(int index, std::string_view file, const Image& image,
                      std::span<const ocr::Line> lines);

std::string_view hocr_foot();

/// A PDF whose pages are images, with unseen text over each word. Each call returns the file's next
/// bytes, so no page is kept.
class SearchablePdf {
 public:
  SearchablePdf();
  ~SearchablePdf();
  SearchablePdf(const SearchablePdf&) = delete;
  SearchablePdf& operator=(const SearchablePdf&) = delete;

  std::string add_page(const Image& image, std::span<const ocr::Line> lines);
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::document
#pragma GCC visibility pop
