#pragma once

#include <shoal/ocr.h>

#include <string>

#include <shoal/document.h>
#include "report.h"

namespace shoal::cli {

Json to_json(const document::Page& page);

enum class OcrFormat : std::uint8_t { text, boxes, json, markdown, hocr, pdf };

/// Turns pages into one document, whose bytes go to `take` as soon as they are known.
class OcrFormatter {
 public:
  struct Options {
    OcrFormat format = OcrFormat::text;
    bool name_files = false;  ///< heads each file's text with its name
    bool invalidate_signatures = false;
  };

  OcrFormatter(Options options, std::function<void(std::string_view)> take)
      : options_(options), take_(std::move(take)), pdf_(options.invalidate_signatures) {}

  void add(const document::Page& page);
  /// After at least one page.
  void finish();

  [[nodiscard]] bool empty() const { return pages_ == 0; }

 private:
  std::string as_text(const document::Page& page, bool first);

  Options options_;
  std::function<void(std::string_view)> take_;
  int pages_ = 0;
  std::string last_file_;
  document::SearchablePdf pdf_;
};

}  // namespace shoal::cli
