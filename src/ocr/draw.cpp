#include <shoal/ocr.h>

#include <algorithm>
#include <cmath>

#include "ocr/geometry.h"

namespace shoal::ocr {
namespace {

using Rgb = std::array<std::uint8_t, 3>;

void draw_square(Image& image, Point centre, int side, Rgb colour) {
  const int left = static_cast<int>(centre.x) - side / 2;
  const int top = static_cast<int>(centre.y) - side / 2;
  for (int y = std::max(top, 0); y < std::min(top + side, image.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + side, image.width); ++x) {
      std::ranges::copy(colour, &image.pixels[(std::size_t(y) * image.width + x) * 3]);
    }
  }
}

}  // namespace

void draw_boxes(Image& image, const std::vector<Line>& lines) {
  constexpr std::array<Rgb, 3> colours{{{230, 40, 40}, {0, 160, 70}, {30, 100, 240}}};
  for (const Line& line : lines) {
    const Rgb colour = colours[line.row % colours.size()];
    const Point side = line.box[3] - line.box[0];
    const int pen = 1 + static_cast<int>(std::hypot(side.x, side.y) / 24);
    for (std::size_t i = 0; i < 4; ++i) {
      const Point edge = line.box[(i + 1) % 4] - line.box[i];
      const int steps = 1 + static_cast<int>(std::hypot(edge.x, edge.y));
      for (int step = 0; step < steps; ++step) {
        draw_square(image, line.box[i] + edge * (float(step) / float(steps)), pen, colour);
      }
    }
    draw_square(image, line.box[0], 4 * pen + 1, colour);
  }
}

}  // namespace shoal::ocr
