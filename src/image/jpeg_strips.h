#pragma once

#include "image/formats.h"

namespace shoal::image {

/// One JPEG file from the strips of a TIFF page and the `tables` that they share, with no loss.
/// Nothing if the strips do not fit together.
std::optional<std::string> join_jpeg_strips(std::string_view tables,
                                            std::span<const std::string> strips,
                                            std::uint32_t width, std::uint32_t height);

}  // namespace shoal::image
