#pragma once

#include <optional>
#include <span>
#include <string>

#include "platform/mapped_file.h"

namespace shoal::cli {

/// A file of any size, mapped. A pipe, or "-" for standard input, is read into memory.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return mapped_ ? mapped_->bytes() : std::as_bytes(std::span(contents_));
  }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes().data()), bytes().size()};
  }

  /// Throws if the file has changed. Gives back the memory of what was read, which stays readable.
  void finish_reading() const {
    if (mapped_) mapped_->finish_reading();
  }

 private:
  std::optional<MappedFile> mapped_;
  std::string contents_;
};

}  // namespace shoal::cli
