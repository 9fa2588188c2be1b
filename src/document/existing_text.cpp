#include "document/existing_text.h"

#include <algorithm>
#include <cmath>

#include "ocr/text/bidi.h"
#include "text/utf8.h"

namespace shoal::document {
namespace {

using image::PdfWord;

bool is_legible(std::span<const PdfWord> line) {
  std::size_t all = 0;
  std::size_t unknown = 0;
  for (const PdfWord& word : line) {
    for (const char32_t code : to_utf32(word.text)) {
      const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
      const bool is_private = (code >= 0xe000 && code < 0xf900) || code >= 0xf0000;
      unknown += is_control || is_private || code == 0xfffd ? 1 : 0;
      ++all;
    }
  }
  return 4 * unknown < all;
}

ocr::Point along_nearer_edge(ocr::Point run) {
  return std::abs(run.x) >= std::abs(run.y) ? ocr::Point{run.x, 0} : ocr::Point{0, run.y};
}

/// From the first word to the last, along the nearer edge of the page. Zero for one word.
ocr::Point run_of(std::span<const PdfWord> line) {
  const PdfWord& first = line.front();
  const PdfWord& last = line.back();
  return along_nearer_edge({(last.left - first.left) + (last.right - first.right),
                            (last.top - first.top) + (last.bottom - first.bottom)});
}

ocr::Point unit_or(ocr::Point run, ocr::Point otherwise) {
  const float length = std::abs(run.x + run.y);
  return length > 0 ? run * (1 / length) : otherwise;
}

ocr::Point direction_of(std::span<const PdfWord> line, ocr::Point page) {
  const PdfWord& word = line.front();
  const ocr::Point size{word.right - word.left, word.bottom - word.top};
  const bool crosswise = word.text.size() > 3 && std::abs(ocr::dot(size, ocr::turned(page))) >
                                                     1.5F * std::abs(ocr::dot(size, page));
  return unit_or(run_of(line), crosswise ? ocr::turned(page) * -1 : page);
}

ocr::Found line_of(std::span<const PdfWord> words, ocr::Point along) {
  std::vector<ocr::Point> corners;
  for (const PdfWord& word : words) {
    corners.insert(corners.end(), {{word.left, word.top}, {word.right, word.bottom}});
  }
  ocr::Found line{.box = ocr::box_along(corners, along), .embedded = true};
  for (std::size_t i = 0; i < words.size(); ++i) {
    const float one = ocr::dot(corners[2 * i] - line.box.centre, along);
    const float other = ocr::dot(corners[2 * i + 1] - line.box.centre, along);
    line.words.push_back(
        {repair_utf8(words[i].text), 1, {std::min(one, other), std::max(one, other)}});
  }
  line.words = ocr::in_logical_order(std::move(line.words));
  line.text = ocr::joined(line.words);
  // Layout expects the margins that the detector leaves.
  line.box.height = std::max(line.box.height, 1.0F);
  line.box.length += 0.4F * line.box.height;
  line.box.score = 1;
  return line;
}

}  // namespace

std::vector<ocr::Found> existing_lines(std::span<const std::vector<PdfWord>> lines) {
  ocr::Point total;
  for (const auto& line : lines) total = total + run_of(line);
  const ocr::Point page = unit_or(along_nearer_edge(total), {1, 0});
  std::vector<ocr::Found> found;
  for (const auto& line : lines) {
    if (is_legible(line)) found.push_back(line_of(line, direction_of(line, page)));
  }
  return found;
}

}  // namespace shoal::document
