#include "ocr/detect/initials.h"

#include <algorithm>
#include <cmath>

#include "ocr/ink.h"

namespace shoal::ocr {
namespace {

float start_of(const Box& box, Point along) { return box.extent(along).low; }

/// Whether a line a little further down starts well before this one.
bool is_indented(const Box& line, std::span<const Box> boxes) {
  return std::ranges::any_of(boxes, [&](const Box& other) {
    const float below = dot(other.centre - line.centre, line.down()) / line.height;
    const float indent = (start_of(line, line.along) - start_of(other, line.along)) / line.height;
    return below > 0.5F && below < 7 && indent > 0.3F && indent < 9 && other.elongated() &&
           other.extent(line.along).high > dot(line.centre, line.along);
  });
}

/// A glyph of several lines' height that stands just before `line`.
std::optional<Box> glyph_before(const Image& image, const Box& line) {
  const InkProbe ink(image, line);
  const float start = -line.length / 2;
  const float height = line.height;
  for (int back = -int(0.3F * height); back < int(1.5F * height); ++back) {
    for (const float v : {-0.2F * height, 0.0F, 0.2F * height}) {
      const std::optional<Box> glyph = ink.shape_at({start - float(back), v}, 8 * height);
      if (glyph && glyph->height > 1.3F * height && glyph->length < 1.7F * glyph->height) {
        return glyph;
      }
      if (glyph)
        back = std::max(back, int(start_of(line, line.along) - start_of(*glyph, line.along)));
    }
  }
  return std::nullopt;
}

bool is_beside(const Box& line, const Box& glyph) {
  const Interval reach = glyph.extent(glyph.along);
  const Interval own = line.extent(glyph.along);
  return std::abs(dot(line.centre - glyph.centre, glyph.down())) < glyph.height / 2 &&
         own.low > reach.middle() && own.low < reach.high + 1.5F * line.height &&
         own.high > reach.high + 3 * line.height;
}

/// Several lines make room for it, and the next starts under it.
bool is_initial(const Box& glyph, std::span<const Box> boxes) {
  const auto starts_under = [&](const Box& box) {
    const float gap = dot(box.centre - glyph.centre, glyph.down()) - glyph.height / 2;
    return gap > 0 && gap < 2 * box.height && box.elongated() &&
           std::abs(start_of(box, glyph.along) - start_of(glyph, glyph.along)) < 0.7F * box.height;
  };
  return std::ranges::count_if(boxes, [&](auto& box) { return is_beside(box, glyph); }) >= 2 &&
         std::ranges::any_of(boxes, starts_under);
}

}  // namespace

std::vector<Box> take_initials(const Image& image, std::vector<Box>& boxes) {
  std::vector<Box> initials;
  for (const Box& line : boxes) {
    const auto has_it = [&](const Box& known) { return is_beside(line, known); };
    if (line.length < 5 * line.height || std::ranges::any_of(initials, has_it) ||
        !is_indented(line, boxes)) {
      continue;
    }
    const std::optional<Box> glyph = glyph_before(image, line);
    if (glyph && is_initial(*glyph, boxes)) initials.push_back(*glyph);
  }
  for (const Box& glyph : initials) {
    std::erase_if(boxes, [&](const Box& box) {
      return !is_beside(box, glyph) && box.length < 2.5F * glyph.height &&
             std::max(share_inside(box, glyph), share_inside(glyph, box)) > 0.4F;
    });
    for (Box& line : boxes) {
      if (!is_beside(line, glyph)) continue;
      // The recogniser looks a little past a box's ends.
      const float shared =
          glyph.extent(line.along).high + 0.15F * line.height - start_of(line, line.along);
      if (shared <= 0) continue;
      line.centre = line.centre + line.along * (shared / 2);
      line.length -= shared;
    }
  }
  return initials;
}

}  // namespace shoal::ocr
