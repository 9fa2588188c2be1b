#include "image/orientation.h"

#include <algorithm>
#include <cstring>

namespace shoal::image {

// The block is a small TIFF file: a byte order mark, 42, and the offset of a directory. That has a
// count, then 12-byte entries of tag, type, count and value.
int exif_orientation(Bytes exif) {
  constexpr std::string_view prefix("Exif\0\0", 6);
  if (exif.size() >= prefix.size() && std::memcmp(exif.data(), prefix.data(), prefix.size()) == 0) {
    exif = exif.subspan(prefix.size());
  }
  if (exif.size() < 8 || (exif[0] != 'I' && exif[0] != 'M')) return 1;
  const auto number = [exif](std::size_t at, std::size_t length) {
    std::size_t value = 0;
    if (at + length > exif.size()) return value;
    for (std::size_t i = 0; i < length; ++i) {
      value = value << 8 | exif[at + (exif[0] == 'M' ? i : length - 1 - i)];
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112;
  constexpr std::size_t long_type = 4;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

Image make_upright(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const std::ptrdiff_t row = std::ptrdiff_t{3} * stored.width;
  const std::uint8_t* corner = stored.pixels.data() + (from_right ? row - 3 : 0) +
                               (from_bottom ? row * (stored.height - 1) : 0);
  std::ptrdiff_t x_step = from_right ? -3 : 3;
  std::ptrdiff_t y_step = from_bottom ? -row : row;
  Image shown{stored.width, stored.height, std::vector<std::uint8_t>(stored.pixels.size()),
              stored.dpi};
  if (transposed) {
    std::swap(x_step, y_step);
    std::swap(shown.width, shown.height);
  }
  constexpr int band = 64;  // columns at a time, so that a transposed read stays in the cache
  for (int left = 0; left < shown.width; left += band) {
    const int right = std::min(left + band, shown.width);
    for (int y = 0; y < shown.height; ++y) {
      std::uint8_t* out = &shown.pixels[(std::size_t(y) * shown.width + left) * 3];
      for (int x = left; x < right; ++x, out += 3) {
        std::memcpy(out, corner + y * y_step + x * x_step, 3);
      }
    }
  }
  return shown;
}

}  // namespace shoal::image
