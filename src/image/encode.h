#pragma once

#include <shoal/image.h>

namespace shoal::image {

inline constexpr int max_jpeg_side = 65'500;

/// The bytes of a JPEG file, fine enough for small print.
std::string encode_jpeg(const Image& image, bool grey);

}  // namespace shoal::image
