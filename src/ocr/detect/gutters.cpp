// A gutter may be no wider than a space in justified text. What tells it apart is that it goes on,
// straight, through the lines above or below.

#include "ocr/detect/gutters.h"

#include <algorithm>

#include "ocr/ink.h"

namespace shoal::ocr {
namespace {

// In heights of the line.
constexpr float least_space_width = 0.22F;
constexpr float least_gutter_width = 0.35F;
constexpr float least_gutter_length = 5;
constexpr float least_line_length = 8;
constexpr float least_part_length = 1.5F;

/// Whether a gap stays blank for some lines, with text close on one `side`. If it `may_be_space`,
/// there must be text close on the other side too: a line that spans a wider gutter may well have a
/// word that starts or ends at a column's edge.
bool is_gutter(const InkProbe& ink, Interval gap, bool may_be_space, float side, float slant,
               float height) {
  const float edge = side > 0 ? gap.high : gap.low;
  int blank = 0;
  int flanked = 0;
  int faced = 0;
  for (const int direction : {1, -1}) {
    for (int step = 1; step < int(least_gutter_length * height); ++step, ++blank) {
      const auto v = float(direction * step);
      const auto inked = [&](float from, float to) {
        const float a = edge + slant * v + side * from * height;
        const float b = edge + slant * v + side * to * height;
        return ink.along({std::min(a, b), std::max(a, b)}, v);
      };
      if (inked(-0.32F, -0.08F)) break;
      if (std::abs(v) <= height / 2) continue;
      flanked += inked(0, 0.45F) ? 1 : 0;
      faced += inked(-gap.length() / height - 0.25F, -0.32F) ? 1 : 0;
    }
  }
  return float(blank) >= least_gutter_length * height && float(flanked) > 1.4F * height &&
         (!may_be_space || float(faced) > height / 2);
}

/// Lines of two columns are seldom level, so a box around both lies at a slant to the gutter.
bool is_gutter(const InkProbe& ink, Interval gap, bool may_be_space, float height) {
  return std::ranges::any_of(std::array{0.0F, -0.025F, 0.025F}, [&](float slant) {
    return is_gutter(ink, gap, may_be_space, 1, slant, height) ||
           is_gutter(ink, gap, may_be_space, -1, slant, height);
  });
}

/// The gaps between a line's words, from its middle.
std::vector<Interval> spaces_in(const InkProbe& ink, const Box& box) {
  std::vector<Interval> spaces;
  std::optional<float> last_ink;
  for (int step = 0; step < int(box.length); ++step) {
    const float u = float(step) - box.length / 2;
    if (!ink.across(u, {-0.3F * box.height, 0.3F * box.height})) continue;
    if (last_ink && u - *last_ink >= least_space_width * box.height)
      spaces.push_back({*last_ink, u});
    last_ink = u;
  }
  return spaces;
}

/// The widest gap that passes for a space in this line. Zero if it has too few to tell.
float widest_space(std::span<const Interval> spaces) {
  std::vector<float> widths;
  for (const Interval space : spaces) widths.push_back(space.length());
  return widths.size() < 4 ? 0 : 1.6F * median(std::move(widths));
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
      const std::vector<Interval> spaces = spaces_in(ink, box);
      const float widest = widest_space(spaces);
      for (const Interval gap : spaces) {
        if (gap.length() < least_gutter_width * box.height || gap.low - start < part ||
            end - gap.high < part || !is_gutter(ink, gap, gap.length() <= widest, box.height)) {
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
