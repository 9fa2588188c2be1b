#pragma once

#include <shoal/image.h>

namespace shoal::image {

/// The bytes of a PNG file, which names Shoal as its software.
std::string encode_png(const Image& image);

/// Whether these are the first bytes of such a file.
bool is_own_png(std::string_view start);

inline constexpr int max_jpeg_side = 65'500;

/// The bytes of a JPEG file, fine enough for small print.
std::string encode_jpeg(const Image& image, bool grey);

}  // namespace shoal::image
