#pragma once

#include <optional>

#include "file_guard.h"
#include "ocr_format.h"
#include "platform/files.h"

namespace shoal::cli {

/// Writes each page as soon as it is read.
class OcrOutput {
 public:
  OcrOutput(const std::filesystem::path& path, OcrFormatter::Options options,
            const FileGuard& guard);

  void add(const document::Page& page);

  /// Results that are not `complete` never replace an earlier file, and go beside it instead.
  void finish(bool complete);

 private:
  void write(std::string_view text);

  const FileGuard& guard_;
  OcrFormatter formatter_;
  OutputFile file_;
  std::filesystem::path beside_path_;
  std::optional<OutputFile> beside_;
};

}  // namespace shoal::cli
