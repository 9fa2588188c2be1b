#include "plot/canvas.h"

#include <stb_easy_font.h>

#include <algorithm>

namespace shoal::image {
namespace {

constexpr int text_scale = 2;
constexpr int capital_height = 7 * text_scale;

/// The font gives each stroke as a rectangle's corners, clockwise from the top left.
struct Corner {
  float x;
  float y;
  float z;
  std::uint32_t colour;
};
using Stroke = std::array<Corner, 4>;
constexpr std::size_t most_strokes_in_a_letter = 16;

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : image_{width, height, std::vector<std::uint8_t>(std::size_t{3} * width * height)} {
  fill(0, 0, width, height, background);
}

void Canvas::fill(int x, int y, int width, int height, Colour colour) {
  for (int row = std::max(y, 0); row < std::min(y + height, image_.height); ++row) {
    for (int column = std::max(x, 0); column < std::min(x + width, image_.width); ++column) {
      std::ranges::copy(colour, &image_.pixels[3 * (std::int64_t{row} * image_.width + column)]);
    }
  }
}

void Canvas::write(int x, int y, std::string text, Align align, Colour colour) {
  std::vector<Stroke> strokes(text.size() * most_strokes_in_a_letter);
  strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof(Stroke))));
  const int width = stb_easy_font_width(text.data()) * text_scale;
  x -= align == Align::left ? 0 : align == Align::centre ? width / 2 : width;
  y -= capital_height / 2;
  const auto pixels = [](float units) { return static_cast<int>(units) * text_scale; };
  for (const Stroke& stroke : strokes) {
    fill(x + pixels(stroke[0].x), y + pixels(stroke[0].y), pixels(stroke[2].x - stroke[0].x),
         pixels(stroke[2].y - stroke[0].y), colour);
  }
}

}  // namespace shoal::image
