#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::document {

/// The comment of high bytes tells programs that move files that this one is binary. Each writer
/// picks its own, so it also tells Shoal's files from others.
inline constexpr std::string_view pdf_start = "%PDF-1.5\n%\xf0\xf1\xf2\xf3\n";

/// The structure of a PDF file, which is written from front to back: numbered objects in any order,
/// then the table of where they lie.
class PdfObjects {
 public:
  PdfObjects();

  /// A number, for an object that others refer to before it is written.
  int reserve();
  void set(int number, std::string_view value);
  int add(std::string_view value);

  /// `entries` go in the stream's dictionary, beside its length.
  int add_stream(std::string_view entries, std::string_view data);
  int add_compressed_stream(std::string_view entries, std::string_view data);

  void end(int catalogue);

  /// The bytes since the last call.
  std::string take();

 private:
  std::string pending_;
  std::size_t taken_ = 0;
  std::vector<std::size_t> offsets_;
};

/// What /FlateDecode undoes. Nothing if that is longer than `limit`.
std::optional<std::string> deflated(std::string_view data, std::size_t limit = std::string::npos);

/// UTF-16BE, as hexadecimal digits.
std::string hex_utf16(std::u32string_view text);

}  // namespace shoal::document
