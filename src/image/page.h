#pragma once

// A page with all that its file says of it. `ImageReader` gives only the pixels.

#include <shoal/image.h>

#include "platform/byte_source.h"

namespace shoal::image {

enum class Coding : std::uint8_t {
  lossless,  ///< as a `Compressed`, PNG's filtered and deflated rows
  jpeg,      ///< a whole file
  fax,       ///< Group 4
};

/// Pixels in a form that a PDF can hold as it is.
struct Compressed {
  Coding coding = Coding::lossless;
  int width = 0;
  int height = 0;
  int channels = 1;  ///< grey or an index, RGB, or CMYK
  int bits = 8;
  std::string data = {};
  std::string palette = {};  ///< RGB for each index
  bool inverted = false;     ///< JPEG: 255 is no ink
  bool luma_chroma = false;  ///< JPEG: the colours are stored as YCbCr
  int orientation = 1;       ///< EXIF's
};

/// A word of a PDF's own text, with its characters as they are shown, and its edges in pixels.
struct PdfWord {
  std::string text;
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

struct Page {
  Image image;
  double dpi_down = 0;  ///< `image.dpi` is the resolution across
  int orientation = 1;  ///< EXIF's, until it has been applied
  std::optional<Compressed> original = {};
  bool is_fax = false;
  std::shared_ptr<ByteSource> pdf = {};
  std::vector<std::vector<PdfWord>> text = {};  ///< line by line
  std::string flaw = {};                        ///< why part of the page may be missing
};

/// Decodes a file of any format, as `ImageReader` describes.
class PageReader {
 public:
  explicit PageReader(const std::filesystem::path& path);
  PageReader(std::span<const std::byte> bytes, std::string name);
  ~PageReader();
  PageReader(const PageReader&) = delete;
  PageReader& operator=(const PageReader&) = delete;

  /// `with_text` asks for a PDF's own text too.
  std::optional<Page> next(bool with_text);

  /// Of the last call to `next`, from 1.
  [[nodiscard]] int number() const { return number_; }
  /// The file's name and that number, for messages.
  [[nodiscard]] std::string place() const;
  /// The file's pages, after the first call to `next`.
  [[nodiscard]] int count() const;

  class Decoder;

 private:
  std::optional<Page> decode(bool with_text);

  std::string name_;
  std::shared_ptr<ByteSource> source_;
  std::unique_ptr<Decoder> decoder_;
  int number_ = 0;
  bool is_pdf_ = false;
};

/// Keeps every pixel. What came from a fax stays one.
Compressed compress(const Image& image, bool from_fax);

}  // namespace shoal::image
