#pragma once

#include <shoal/image.h>

namespace shoal::image {

/// The bytes of a PNG file.
std::string encode_png(const Image& image);

}  // namespace shoal::image
