#pragma once

#include <shoal/image.h>

#include <array>
#include <string>

namespace shoal::image {

using Colour = std::array<std::uint8_t, 3>;

/// Draws rectangles and text, in a built-in font. What falls outside the image is left out.
class Canvas {
 public:
  enum class Align : std::uint8_t { left, centre, right };

  Canvas(int width, int height, Colour background);

  void fill(int x, int y, int width, int height, Colour colour);
  /// One line of printable ASCII, with its middle at height `y`.
  void write(int x, int y, std::string text, Align align, Colour colour);

  Image finish() && { return std::move(image_); }

 private:
  Image image_;
};

}  // namespace shoal::image
