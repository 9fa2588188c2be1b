#include "ocr/layout/stray_marks.h"

#include <algorithm>
#include <cmath>

#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::ocr {
namespace {

constexpr float trusted_score = 0.9F;

bool is_trusted(const Found& line) {
  return line.box.score >= trusted_score && to_utf32(line.text).size() >= 3;
}

/// Whether trusted text of its size is in its row, or just above or below it.
bool has_company(const Found& mark, std::span<const Found> lines) {
  return std::ranges::any_of(lines, [&](const Found& line) {
    const Box& box = line.box;
    const Interval band = mark.box.extent(box.down());
    if (band.length() > 2 * box.height || band.length() < 0.4F * box.height) return false;
    const float apart = std::abs(band.middle() - dot(box.centre, box.down())) / box.height;
    const float gap = -overlap(mark.box.extent(box.along), box.extent(box.along)) / box.height;
    return (apart < 0.25F || (apart < 2 && gap < 1)) && &line != &mark && is_trusted(line);
  });
}

}  // namespace

// A shape is often read as a Chinese character, and with confidence, since many are simple shapes.
void remove_stray_marks(std::vector<Found>& lines) {
  std::ptrdiff_t trusted = 0;
  std::ptrdiff_t unspaced = 0;
  std::vector<float> heights{0};
  for (const Found& line : lines) {
    if (!is_trusted(line)) continue;
    const std::u32string codes = to_utf32(line.text);
    heights.push_back(line.box.height);
    trusted += std::ssize(codes);
    unspaced += std::ranges::count_if(codes, is_unspaced);
  }
  const float usual_height = median(std::move(heights));
  std::vector<Found> kept;
  for (const Found& line : lines) {
    const std::u32string codes = to_utf32(line.text);
    const bool foreign = codes.size() <= 4 && trusted >= 20 && unspaced == 0 &&
                         std::ranges::any_of(codes, is_unspaced);
    const bool tiny = codes.size() <= 2 && line.box.height < 0.6F * usual_height;
    float needed = codes.size() <= 3 ? 0.85F : 0.7F;
    if (foreign || tiny) needed = 0.99F;
    if (foreign && codes.size() == 1) needed = 2;
    if (line.embedded || trusted == 0 || line.box.score >= needed ||
        (has_company(line, lines) && (!foreign || line.box.score >= trusted_score))) {
      kept.push_back(line);
    }
  }
  lines = std::move(kept);
}

}  // namespace shoal::ocr
