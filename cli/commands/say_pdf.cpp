#include "commands/say_pdf.h"

#include <algorithm>

#include "base/error.h"
#include "document/embedded_text.h"
#include "load_models.h"
#include "platform/files.h"
#include "progress.h"

namespace shoal::cli {
namespace {

using PdfLines = std::vector<ocr::Line>;

/// A row of text at the top or the bottom of its page, without the page's number.
std::string margin_text(const PdfLines& page, int row) {
  std::string text;
  for (const ocr::Line& line : page) {
    const bool is_roman_number = line.text.find_first_not_of("ivxl") == std::string::npos;
    if (line.row == row && !is_roman_number) text += lower_case(line.text);
  }
  const bool is_title = text.starts_with("chapter") && text.size() < 12;
  std::erase_if(text, [&](char c) { return c == ' ' || (!is_title && c >= '0' && c <= '9'); });
  return text;
}

bool is_page_number(const std::string& margin) {
  return margin.find_first_not_of('-') == margin.npos || margin == "page" || margin == "pageof";
}

/// Drops each page's top or bottom row, if it is a number or is repeated on two pages nearby.
void drop_running_heads(std::vector<PdfLines>& pages, bool at_top) {
  constexpr std::ptrdiff_t reach = 4;  // left and right pages may differ
  constexpr std::size_t max_head_bytes = 100;
  std::vector<int> rows;
  std::vector<std::string> margins;
  for (const PdfLines& page : pages) {
    const auto height = [](const ocr::Line& line) { return line.box[0].y; };
    const auto [top, bottom] = std::ranges::minmax_element(page, {}, height);
    const ocr::Line& outer = at_top ? *top : *bottom;
    // Neither a paragraph's line nor a table's row.
    const bool stands_alone = std::ranges::all_of(page, [&](const ocr::Line& line) {
      return line.block != outer.block || line.row == outer.row;
    });
    rows.push_back(stands_alone && top->row != bottom->row ? outer.row : -1);
    margins.push_back(margin_text(page, rows.back()));
  }
  for (std::ptrdiff_t i = 0; i < std::ssize(pages); ++i) {
    const auto repeats =
        std::count(margins.begin() + std::max<std::ptrdiff_t>(i - reach, 0),
                   margins.begin() + std::min(i + reach + 1, std::ssize(pages)), margins[i]);
    if (margins[i].size() > max_head_bytes) continue;
    if (repeats < 3 && (pages.size() == 1 || !is_page_number(margins[i]))) continue;
    std::erase_if(pages[i], [&](const ocr::Line& line) { return line.row == rows[i]; });
  }
}

std::vector<PdfLines> read_pages(const std::string& path, const std::string& ocr_model,
                                 Precision precision) {
  document::PageReader pages(path);
  std::optional<ocr::Reader> reader;
  bool lacks_model = false;
  ProgressBar bar;
  std::vector<PdfLines> all;
  while (const std::optional<document::Page> page = pages.next()) {
    document::EmbeddedText text = document::embedded_text(*page);
    if (!text.is_whole && !reader && (!lacks_model || text.lines.empty())) {
      bar.erase();
      try {
        reader = load_reader(ocr_model.empty() ? default_ocr_model : ocr_model, precision,
                             "shoal say --ocr-model ppocr -f FILE.pdf -o FILE.opus");
      } catch (const hub::Unavailable& error) {
        if (text.lines.empty() || !ocr_model.empty()) throw;
        lacks_model = true;
        notice(fmt::format("words in the pictures of {} are left out: {}", path, error.what()));
      }
    }
    bar.show(page->number - 1, std::max(pages.count(), page->number),
             fmt::format("reading page {} of {}", page->number, pages.count()));
    if (!text.is_whole && reader) text.lines = document::recognize(*page, *reader);
    if (!text.lines.empty()) all.push_back(std::move(text.lines));
  }
  return all;
}

/// Whether the last sentence of `text`, which ends with a line's end, goes on over the page.
bool goes_on(std::string_view text, std::string_view next) {
  constexpr std::size_t min_prose_bytes = 120;  // a title or an address is shorter
  if (text.empty() || next.empty() || next[0] == '|') return false;
  text.remove_suffix(1);
  text.remove_prefix(text.rfind('\n') + 1);
  if (text.empty() || text.find_last_of(".!?:|") == text.size() - 1) return false;
  return text.size() >= min_prose_bytes || std::islower(static_cast<unsigned char>(next[0])) != 0;
}

}  // namespace

std::string read_pdf(const std::string& path, const std::string& ocr_model, Precision precision) {
  std::vector<PdfLines> pages = read_pages(path, ocr_model, precision);
  if (pages.empty()) fail("no text was found in {}", path);
  drop_running_heads(pages, true);
  drop_running_heads(pages, false);
  std::string text;
  for (const PdfLines& page : pages) {
    const std::string markdown = document::to_markdown(page);
    text += (text.empty() || goes_on(text, markdown) ? "" : "\n") + markdown;
  }
  return text;
}

}  // namespace shoal::cli
