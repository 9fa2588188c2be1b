#pragma once

// The pages of scans and PDFs, and the documents that can be made of their text.

#include <shoal/ocr.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace shoal::document {

/// A page of a file. One that is made of an `image` alone serves too.
struct Page {
  Image image;
  std::string file = {};
  int number = 1;
  std::vector<ocr::Line> lines = {};

  struct Source;
  std::shared_ptr<const Source> source = {};  ///< what a `PageReader` knows beyond the pixels
};

/// What becomes of the text that a PDF's page has already.
enum class ExistingText : std::uint8_t {
  keep,  ///< it is reported, and only other words are recognised
  redo,  ///< the whole page is recognised, and that text replaces it
};

/// Reads the same files as `ImageReader`, and fails in the same way.
class PageReader {
 public:
  explicit PageReader(const std::filesystem::path& path, ExistingText text = ExistingText::keep);
  /// `bytes` must outlive the reader, its pages, and a `SearchablePdf` that has one of them.
  PageReader(std::span<const std::byte> bytes, std::string name,
             ExistingText text = ExistingText::keep);
  ~PageReader();
  PageReader(const PageReader&) = delete;
  PageReader& operator=(const PageReader&) = delete;

  /// The next page, without its lines.
  std::optional<Page> next();
  /// The file's pages, once one has been read.
  [[nodiscard]] int count() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The page's lines, in reading order.
std::vector<ocr::Line> recognize(const Page& page, const ocr::Reader& reader);

/// Headings, paragraphs, lists and tables.
std::string to_markdown(std::span<const ocr::Line> lines);

/// An hOCR 1.2 document, in XHTML, is its head, its pages and its foot.
std::string_view hocr_head();

/// `index` counts the document's pages from 0.
std::string hocr_page(int index, const Page& page);

std::string_view hocr_foot();

/// A PDF with unseen text over each word. A PDF's pages are kept as they are, and an image becomes
/// a page. What is added waits in a temporary file, so memory does not grow with the pages.
class SearchablePdf {
 public:
  /// A signed PDF is refused, unless the caller agrees to `invalidate_signatures`.
  explicit SearchablePdf(bool invalidate_signatures = false);
  ~SearchablePdf();
  SearchablePdf(const SearchablePdf&) = delete;
  SearchablePdf& operator=(const SearchablePdf&) = delete;

  /// The first page of a PDF brings in all the others too, with no text until they are added.
  void add(const Page& page);
  /// Gives the file's bytes in pieces. Call it once, after at least one page.
  void write(const std::function<void(std::string_view)>& take);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::document
#pragma GCC visibility pop
