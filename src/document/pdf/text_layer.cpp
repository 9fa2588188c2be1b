#include "document/pdf/text_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "document/pdf/line_setting.h"
#include "document/pdf/spool.h"
#include "ocr/found.h"
#include "ocr/geometry.h"
#include "ocr/text/bidi.h"
#include "text/utf8.h"

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Point;

/// Turns a line to the nearest edge of the page, if its ends move by under a quarter of its height.
bool straighten(Box& frame) {
  const Point edge = ocr::nearest_edge(frame.along);
  const float drift = std::abs(ocr::dot(frame.down(), edge)) * frame.length / 2;
  if (drift > frame.height / 4) return false;
  frame.along = edge;
  return true;
}

/// The words from left to right, as extractors expect them, and placed from the frame's middle.
std::vector<ocr::WordSpan> shown_words(const ocr::Line& line, const Box& frame) {
  std::vector<ocr::WordSpan> words;
  for (const ocr::Word& word : line.words) {
    const Box box = Box::of(word.box);
    const float middle = ocr::dot(box.centre - frame.centre, frame.along);
    words.push_back({ocr::in_visual_order(word.text),
                     word.score,
                     {middle - box.length / 2, middle + box.length / 2}});
  }
  std::ranges::stable_sort(words, {}, [](const auto& word) { return word.place.middle(); });
  return words;
}

/// Moves the words evenly, as far as they must to lie within `room`.
void fit_into(std::span<ocr::WordSpan> words, ocr::Interval room) {
  const ocr::Interval from{words.front().place.low, words.back().place.high};
  const ocr::Interval to{std::max(from.low, room.low), std::min(from.high, room.high)};
  if (to.length() <= from.length() / 3) return;
  const auto moved = [&](float x) { return to.low + (x - from.low) * to.length() / from.length(); };
  for (ocr::WordSpan& word : words) word.place = {moved(word.place.low), moved(word.place.high)};
}

/// Positions are whole pixels, which compress well.
class TextOperators {
 public:
  TextOperators(HiddenFont& font, std::string_view font_name, bool whole_lines)
      : font_(font), font_name_(font_name), whole_lines_(whole_lines) {}

  void add(const ocr::Line& line, const LineSetting& setting) {
    const auto& [size, insets, blanks] = setting;
    for (const Box& blank : blanks) add_blank(blank);
    Box frame = Box::of(line.box);
    const bool askew = !straighten(frame);
    std::vector<ocr::WordSpan> words = shown_words(line, frame);
    fit_into(words, {insets.low - frame.length / 2, frame.length / 2 - insets.high});
    // Text extractors break a sloping line into letters, unless it is given whole.
    if (askew) {
      text_ += fmt::format("/Span <</ActualText <FEFF{}>>> BDC ",
                           hex_utf16(to_utf32(ocr::joined(words))));
    }
    if (whole_lines_) {
      words = {{ocr::joined(words), 0, {words.front().place.low, words.back().place.high}}};
    }
    begin_text(frame, words.front().place.low, size);
    long at = 0;
    for (const ocr::WordSpan& word : words) {
      std::u32string characters = to_utf32(word.text);
      const double natural = double(characters.size()) * HiddenFont::advance * size;
      const long left = std::lround(word.place.low - words.front().place.low);
      float length = word.place.length();
      if (&word != &words.back()) {
        characters += U' ';
        // `pdftotext -raw` goes by the gap, and needs 0.15 of the size.
        length = std::min(length, (&word + 1)->place.low - word.place.low - 0.16F * size - 1);
      }
      text_ += fmt::format("{} 0 Td {:.0f} Tz{}Tj\n", left - at,
                           std::max(100 * length / natural, 1.0), font_.encode(characters));
      at = left;
    }
    text_ += askew ? "ET EMC\n" : "ET\n";
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  /// Starts at `offset` from the frame's middle.
  void begin_text(const Box& frame, float offset, float size) {
    const Point start = frame.centre + frame.along * offset +
                        frame.down() * (size * float(0.5 - HiddenFont::descent));
    const auto [x, y] = frame.along;
    const auto brief = [](float value) { return std::round(value * 1000) / 1000 + 0.0F; };
    text_ += fmt::format("BT {} {} Tf {} {} {} {} {:.0f} {:.0f} Tm\n", font_name_, size, brief(x),
                         brief(y), brief(y), brief(-x), start.x, start.y);
  }

  /// For Poppler, a lone space only ends a word, but a pair is a word and has a place.
  void add_blank(const Box& blank) {
    begin_text(blank, -blank.length / 2, blank.height);
    text_ +=
        fmt::format("{0:.0f} Tz{1}Tj 0 0 Td /Span <</ActualText (  )>> BDC {1}Tj EMC ET\n",
                    100 * blank.length / (HiddenFont::advance * blank.height), font_.encode(U" "));
  }

  HiddenFont& font_;
  std::string_view font_name_;
  bool whole_lines_;
  std::string text_;
};

}  // namespace

std::string text_layer(std::span<const ocr::Line> lines, const QPDFMatrix& matrix, HiddenFont& font,
                       std::string_view font_name) {
  std::vector<Box> boxes;
  for (const ocr::Line& line : lines) {
    boxes.push_back(Box::of(line.box));
    straighten(boxes.back());
  }
  const std::vector<LineSetting> settings = line_settings(lines, boxes);
  const auto packed = [&](bool whole_lines) {
    TextOperators operators(font, font_name, whole_lines);
    for (const ocr::Line& line : lines) {
      if (line.embedded || line.words.empty() || line.text.empty()) continue;
      operators.add(line, settings[&line - lines.data()]);
    }
    if (operators.text().empty()) return std::string();
    return deflated(fmt::format("q {:.8f} {:.8f} {:.8f} {:.8f} {:.4f} {:.4f} cm 3 Tr\n{}Q\n",
                                matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f,
                                operators.text()));
  };
  // Places take more room than text, so on a very dense page only lines get one.
  constexpr std::size_t ample_bytes = 25'000;
  std::string stream = packed(false);
  return stream.size() <= ample_bytes ? stream : packed(true);
}

}  // namespace shoal::document
