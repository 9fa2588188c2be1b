// The network's marks grow into boxes by a margin. So the box of a superscript, or of a stray mark
// in a gutter, reaches over the letters beside it.

#include "ocr/detect/repeats.h"

#include <algorithm>
#include <cmath>

#include "ocr/ink.h"
#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::ocr {
namespace {

/// A letter that has a box of its own within its line's.
bool is_letter_of(const Box& box, std::span<const Box> lines) {
  float shared = 0;
  for (const Box& line : lines) {
    if (line.elongated() && std::max(box.length, box.height) < 1.2F * line.height) {
      shared += share_inside(box, line);
    }
  }
  return shared > 0.6F;
}

/// A strip of a line's letters: unlike small text within a figure's box, it cuts through strokes.
bool is_strip_of(const Box& box, const Box& line, const Image& image) {
  if (box.length < line.length / 2 || box.height > line.height / 2 ||
      share_inside(box, line) < 0.9F)
    return false;
  const InkProbe ink(image, line);
  const Point offset = box.centre - line.centre;
  const Point middle{dot(offset, line.along), dot(offset, line.down())};
  int higher = 0;  // how many more of its strokes belong to higher shapes than do not
  for (int step = 0; step < int(box.length); ++step) {
    const float u = middle.x - box.length / 2 + float(step);
    if (!ink.at(u, middle.y) || ink.at(u - 1, middle.y)) continue;
    const std::optional<Box> shape = ink.shape_at({u, middle.y}, line.height);
    higher += shape && shape->height > 1.3F * box.height ? 1 : -1;
  }
  return higher > 0;
}

/// Whether both are in one row of text. A drop capital, or a figure, is far higher than a line.
bool shares_row(const Box& box, const Box& line) {
  const Interval band = box.extent(line.down());
  const auto [least, most] = std::minmax({band.length(), line.height});
  return line.elongated() && most < 2.2F * least &&
         overlap(band, line.extent(line.down())) > 0.7F * least;
}

/// Whether there is any ink in the part `along` of a box, within `reach` of its middle line.
bool has_ink(const Image& image, const Box& box, Interval along, float reach) {
  const InkProbe ink(image, box);
  const Interval part = shifted(along, -dot(box.centre, box.along));
  const float first = std::max(part.low, -box.length / 2);
  for (int step = 0; step < int(std::min(part.high, box.length / 2) - first); ++step) {
    if (ink.across(first + float(step), {-reach, reach})) return true;
  }
  return false;
}

/// Draws a box back from the longer lines of its row. Returns whether it has ink of its own left.
bool draw_back(Box& box, std::span<const Box> longer, const Image& image) {
  const Box whole = box;
  for (const Box& line : longer) {
    // Margins may overlap, as long as they are blank.
    if (!shares_row(whole, line) || share_inside(box, line) <= 0 ||
        !has_ink(image, line, box.extent(line.along), line.height / 4))
      continue;
    box = box.facing(line.along);
    const Interval own = box.extent(box.along);
    const Interval taken =
        shifted({-line.length / 2, line.length / 2}, dot(line.centre, box.along));
    const Interval rest = own.middle() < taken.middle() ? Interval{own.low, taken.low}
                                                        : Interval{taken.high, own.high};
    if (rest.length() < line.height / 4 ||
        !has_ink(image, whole.facing(box.along), rest, 0.4F * box.height))
      return false;
    box.centre = box.centre + box.along * (rest.middle() - own.middle());
    box.length = rest.length();
  }
  return true;
}

/// Whether a line has the characters of a small mark, about where that lies.
bool has_read(const Found& line, const Found& mark) {
  const Box& box = line.box;
  const Interval band = mark.box.extent(box.down());
  const float shared = overlap(band, box.extent(box.down()));
  if (shared <= 0 || band.length() > 0.75F * box.height || mark.box.length >= box.length)
    return false;
  const Interval place = shifted(mark.box.extent(box.along), -dot(box.centre, box.along));
  const std::u32string wanted = to_utf32(mark.text);
  return std::ranges::any_of(line.words, [&](const WordSpan& word) {
    const std::u32string codes = to_utf32(word.text);
    const float advance = word.place.length() / float(codes.size());
    for (std::size_t i = 0; i + wanted.size() <= codes.size(); ++i) {
      const std::u32string_view part = std::u32string_view(codes).substr(i, wanted.size());
      const Interval own{advance * float(i), advance * float(i + wanted.size())};
      // A mark that is mostly outside the line may be in another row, over a plain twin.
      const bool may_be_mark = shared > band.length() / 2 || on_baseline(codes[i]) != codes[i];
      if (may_be_mark && std::ranges::equal(part, wanted, {}, on_baseline, on_baseline) &&
          overlap(shifted(own, word.place.low), place) > -advance / 2) {
        return true;
      }
    }
    return false;
  });
}

}  // namespace

void remove_repeats(const Image& image, std::vector<Box>& boxes) {
  std::ranges::stable_sort(boxes, std::greater(), &Box::length);
  std::vector<Box> kept;
  for (Box box : boxes) {
    const auto has_strip = [&](const Box& line) { return is_strip_of(box, line, image); };
    if (!is_letter_of(box, kept) && std::ranges::none_of(kept, has_strip) &&
        draw_back(box, kept, image)) {
      kept.push_back(box);
    }
  }
  boxes = std::move(kept);
}

void remove_repeated_marks(std::vector<Found>& lines) {
  std::vector<Found> kept;
  std::ranges::copy_if(lines, std::back_inserter(kept), [&](const Found& mark) {
    return mark.text.empty() ||
           std::ranges::none_of(lines, [&](const Found& line) { return has_read(line, mark); });
  });
  lines = std::move(kept);
}

}  // namespace shoal::ocr
