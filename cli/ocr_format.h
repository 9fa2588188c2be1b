#pragma once

#include <shoal/ocr.h>

#include <string>

#include <shoal/document.h>
#include "report.h"

namespace shoal::cli {

/// A page of one of the input files.
struct OcrPage {
  std::string file;
  int number = 1;
  Image image;
  std::vector<ocr::Line> lines = {};
};

Json to_json(const OcrPage& page);

enum class OcrFormat : std::uint8_t { text, boxes, json, hocr, pdf };

/// Turns pages into one document. Each call returns its next bytes.
class OcrFormatter {
 public:
  /// `name_files` heads each file's text with its name.
  OcrFormatter(OcrFormat format, bool name_files) : format_(format), name_files_(name_files) {}

  std::string add(const OcrPage& page);
  /// After at least one page.
  std::string finish();

  [[nodiscard]] bool empty() const { return pages_ == 0; }

 private:
  std::string as_text(const OcrPage& page, bool first);

  OcrFormat format_;
  bool name_files_;
  int pages_ = 0;
  std::string last_file_;
  document::SearchablePdf pdf_;
};

}  // namespace shoal::cli
