#include "ocr/known_text.h"

#include <algorithm>

#include "ocr/detect/detail.h"

namespace shoal::ocr {
namespace {

/// A watermark's box covers lines that are no part of it, so a much higher line must have the word.
bool may_be_same_text(const Box& box, std::string_view word, const Found& known) {
  return known.box.height < 1.8F * box.height ||
         (!word.empty() && known.text.find(word) != std::string::npos);
}

/// How much of a part of a line lies on known ones, from 0 to 1.
float known_share(const Box& line, const WordSpan& part, std::span<const Found> known) {
  const float middle = dot(line.centre, line.along);
  const Interval own = shifted(part.place, middle);
  const Interval band = line.extent(line.down());
  float covered = 0;
  for (const Found& other : known) {
    const Interval other_band = other.box.extent(line.down());
    if (overlap(band, other_band) > 0.5F * std::min(band.length(), other_band.length()) &&
        may_be_same_text(line, part.text, other)) {
      covered += std::max(overlap(own, other.box.extent(line.along)), 0.0F);
    }
  }
  return covered / std::max(own.length(), 1.0F);
}

/// Poppler misplaces the words of a sloping line, but not where it starts.
bool repeats_known(const Found& line, std::span<const Found> known) {
  return std::ranges::any_of(known, [&](const Found& other) {
    return other.text == line.text && share_inside(line.box, other.box) > 0;
  });
}

}  // namespace

bool has_other_marks(const Image& image, std::span<const Found> known) {
  if (known.empty()) return true;
  std::vector<float> heights;
  for (const Found& line : known) heights.push_back(line.box.height);
  const float tallest = std::min(3 * median(heights), float(image.height) / 20);
  std::vector<Box> boxes;
  for (const Found& line : known) {
    if (line.box.height < tallest) boxes.push_back(line.box);
  }
  return !unexplained_detail(image, boxes).empty();
}

bool is_known(const Box& box, std::span<const Found> known) {
  const float share = known_share(box, {.place = {-box.length / 2, box.length / 2}}, known);
  return share > 0.5F && (1 - share) * box.length < box.height;
}

void remove_known_words(std::vector<Found>& lines, std::span<const Found> known) {
  if (known.empty()) return;
  for (Found& line : lines) {
    const bool repeated = repeats_known(line, known);
    const auto removed = std::erase_if(line.words, [&](const WordSpan& word) {
      return repeated || known_share(line.box, word, known) > 0.5F;
    });
    if (removed == 0 || line.words.empty()) continue;
    Interval rest = line.words.front().place;
    for (const WordSpan& word : line.words) rest = united(rest, word.place);
    line.box.centre = line.box.centre + line.box.along * rest.middle();
    line.box.length = rest.length() + 0.4F * line.box.height;
    for (WordSpan& word : line.words) word.place = shifted(word.place, -rest.middle());
    line.text = joined(line.words);
  }
  std::erase_if(lines, [](const Found& line) { return line.words.empty(); });
}

}  // namespace shoal::ocr
