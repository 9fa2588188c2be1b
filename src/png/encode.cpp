// Writing a PNG is apart from the image layer, so that a plot needs no library for other formats.

#include <png.h>
#include <shoal/image.h>

#include "base/error.h"

namespace shoal {
namespace {

/// The signature and the IHDR chunk, which come first.
constexpr std::size_t png_header_bytes = 33;
/// Its length, type, keyword, text and CRC. libpng's simple writer has no way to add text.
constexpr std::string_view software_chunk("\0\0\0\x0EtEXtSoftware\0Shoal\x52\x1A\x8B\xFD", 26);

}  // namespace

std::string encode_png(const Image& image) {
  if (image.width < 1 || image.height < 1 ||
      image.pixels.size() != std::size_t{3} * image.width * image.height) {
    fail("encode_png: {} values are not {} by {} pixels", image.pixels.size(), image.width,
         image.height);
  }
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.width;
  header.height = image.height;
  header.format = PNG_FORMAT_RGB;
  header.flags = PNG_IMAGE_FLAG_FAST;
  std::string file(PNG_IMAGE_PNG_SIZE_MAX(header), '\0');
  png_alloc_size_t size = file.size();
  if (png_image_write_to_memory(&header, file.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
      0) {
    fail("cannot encode a PNG: {}", static_cast<const char*>(header.message));
  }
  file.resize(size);
  file.insert(png_header_bytes, software_chunk);
  return file;
}

}  // namespace shoal
