#pragma once

#include "image/formats.h"

namespace shoal::image {

/// The orientation, 1 to 8, in an EXIF block. A missing or damaged one means upright, 1.
int exif_orientation(Bytes exif);

/// Turns and mirrors stored pixels into what a viewer shows.
Image make_upright(Image stored, int orientation);

}  // namespace shoal::image
