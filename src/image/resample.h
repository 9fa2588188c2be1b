#pragma once

// Coordinates are continuous: pixel (0, 0) covers the square from (0, 0) to (1, 1).

#include <shoal/image.h>

namespace shoal::image {

/// Linear interpolation that averages when it shrinks, so that thin strokes fade and never vanish.
Image resize(const Image& source, int width, int height);

/// Where the point (u, v) of a result lies in its source.
struct Affine {
  double x, x_per_u, x_per_v;
  double y, y_per_u, y_per_v;
};

/// RGB pixels to write, in rows that start `stride` bytes apart.
struct PixelRows {
  std::uint8_t* pixels;
  int width;
  int height;
  std::size_t stride;
};

/// Fills `canvas` from `source`, whose edges extend without end.
void warp(const Image& source, const Affine& map, const PixelRows& canvas);

}  // namespace shoal::image
