// A gutter may be no wider than a space in justified text. What tells it apart is that it goes on,
// straight, through the lines above or below.

#include "ocr/detect/gutters.h"

#include <algorithm>

#include "ocr/ink.h"

namespace shoal::ocr {
namespace {

// In heights of the line.
constexpr float least_gutter_width = 0.35F;
constexpr float least_gutter_length = 5;
constexpr float least_line_length = 8;
constexpr float least_part_length = 1.5F;

/// Whether the space at a word's `edge` stays blank for some lines, with text close on that `side`.
bool is_gutter(const InkProbe& ink, float edge, float side, float slant, float height) {
  int blank = 0;
  int flanked = 0;
  for (const int direction : {1, -1}) {
    for (int step = 1; step < int(least_gutter_length * height); ++step, ++blank) {
      const auto v = float(direction * step);
      const auto inked = [&](float from, float to) {
        const float a = edge + slant * v + side * from * height;
        const float b = edge + slant * v + side * to * height;
        return ink.along({std::min(a, b), std::max(a, b)}, v);
      };
      if (inked(-0.32F, -0.08F)) break;
      flanked += std::abs(v) > height / 2 && inked(0, 0.45F) ? 1 : 0;
    }
  }
  return float(blank) >= least_gutter_length * height && float(flanked) > 1.4F * height;
}

/// Lines of two columns are seldom level, so a box around both lies at a slant to the gutter.
bool is_gutter(const InkProbe& ink, Interval gap, float height) {
  return std::ranges::any_of(std::array{0.0F, -0.025F, 0.025F}, [&](float slant) {
    return is_gutter(ink, gap.high, 1, slant, height) || is_gutter(ink, gap.low, -1, slant, height);
  });
}

}  // namespace

std::vector<Box> cut_at_gutters(const Image& image, std::span<const Box> boxes) {
  std::vector<Box> parts;
  for (const Box& box : boxes) {
    const float end = box.length / 2;
    float start = -end;
    const auto add_until = [&](float stop) {
      parts.push_back(box);
      parts.back().centre = box.centre + box.along * ((start + stop) / 2);
      parts.back().length = stop - start;
    };
    const float part = least_part_length * box.height;
    if (box.length > least_line_length * box.height) {
      const InkProbe ink(image, box);
      float last_ink = start;
      for (int step = 0; step < int(box.length - part); ++step) {
        const float u = float(step) - end;
        if (!ink.across(u, {-0.3F * box.height, 0.3F * box.height})) continue;
        const Interval gap{last_ink, u};
        last_ink = u;
        if (gap.length() < least_gutter_width * box.height || gap.low - start < part ||
            !is_gutter(ink, gap, box.height)) {
          continue;
        }
        const float margin = box.height / 5;
        add_until(gap.low + margin);
        start = gap.high - margin;
      }
    }
    add_until(end);
  }
  return parts;
}

}  // namespace shoal::ocr
