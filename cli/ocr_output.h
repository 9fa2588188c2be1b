#pragma once

#include <shoal/ocr.h>

#include <optional>
#include <string>

#include "io/files.h"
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

/// Writes each page as soon as it is read.
class OcrOutput {
 public:
  enum class Format : std::uint8_t { text, boxes, json };

  /// `name_files` heads each file's text with its name.
  OcrOutput(const std::filesystem::path& path, Format format, bool name_files);

  void add(const OcrPage& page);

  /// Results that are not `complete` never replace an earlier file, and go beside it instead.
  void finish(bool complete);

 private:
  void write(std::string_view text);

  Format format_;
  bool name_files_;
  bool empty_ = true;
  std::string last_file_;
  OutputFile file_;
  std::filesystem::path beside_path_;
  std::optional<OutputFile> beside_;
};

}  // namespace shoal::cli
