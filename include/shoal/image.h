#pragma once

#include <shoal/array.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

/// 8-bit red, green and blue for each pixel, row by row from the top.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
  double dpi = 0;  ///< pixels to the inch, or 0 if the file does not say
};

/// From rows of 8-bit pixels that have 1 to 4 `channels`: grey, grey and alpha, RGB, or RGB and
/// alpha. What is transparent gets a background, as in a file.
Image make_image(std::span<const std::uint8_t> values, std::int64_t width, std::int64_t height,
                 std::int64_t channels);

/// The bytes of a PNG file, which names Shoal as its software.
std::string encode_png(const Image& image);

/// Decodes a PNG, JPEG, TIFF, WebP, HEIC, AVIF, GIF or BMP file, one page at a time. Pages come
/// upright, as their EXIF orientation asks, and what is transparent gets a background that
/// contrasts with the rest. It also draws the pages of a PDF, which needs Poppler's programs.
class ImageReader {
 public:
  /// A larger page is refused from its header.
  static constexpr std::int64_t max_pixels = 250'000'000;

  explicit ImageReader(const std::filesystem::path& path);
  /// `bytes` must outlive the reader. Messages call them `name`.
  ImageReader(std::span<const std::byte> bytes, std::string name);
  ~ImageReader();
  ImageReader(const ImageReader&) = delete;
  ImageReader& operator=(const ImageReader&) = delete;

  /// The next page, or nothing after the last. TIFF and PDF may have several. A page that cannot be
  /// decoded throws `Error`, and the call after that goes on to the next page.
  std::optional<Image> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The first page, as u8 [height, width, 3].
Array load_image(const std::filesystem::path& path);

/// Writes a PNG file from [height, width], or [height, width, 1 or 3]. Integers go from 0 to 255
/// and floats from 0 to 1; what lies outside is clipped.
void save_png(const std::filesystem::path& path, const Array& pixels);

}  // namespace shoal
#pragma GCC visibility pop
