#include "document/pdf/text_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "document/pdf/levelling.h"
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

/// How far `point` must move down to lie on the level of `place`.
float drop_to(const Box& place, Point point) {
  return ocr::dot(place.centre - point, place.down());
}

/// Whether a line is so near its level place that its glyphs may as well be there.
bool is_level(const Box& line, const Box& place) {
  const float drift = std::abs(ocr::dot(line.along, place.down())) * line.length / 2;
  return std::abs(drop_to(place, line.centre)) + drift <= line.height / 4;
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

/// Moves the ends of a line to those of `room`. Words that are far from an end stay where they are.
void fit_into(std::span<ocr::WordSpan> words, ocr::Interval room) {
  const ocr::Interval from{words.front().place.low, words.back().place.high};
  const ocr::Interval moves{room.low - from.low, room.high - from.high};
  const float reach = std::min(3 * (std::abs(moves.low) + std::abs(moves.high)), from.length());
  if (reach < 1) return;
  const auto share = [&](float distance) { return std::max(1 - distance / reach, 0.0F); };
  const auto moved = [&](float x) {
    return x + moves.low * share(x - from.low) + moves.high * share(from.high - x);
  };
  for (ocr::WordSpan& word : words) word.place = {moved(word.place.low), moved(word.place.high)};
}

/// What gets a place of its own.
enum class Detail : std::uint8_t { words, lines, level_lines };

/// Positions are whole pixels, which compress well.
class TextOperators {
 public:
  TextOperators(HiddenFont& font, std::string_view font_name, Detail detail)
      : font_(font), font_name_(font_name), detail_(detail) {}

  void add(const ocr::Line& line, const LineSetting& setting) {
    for (const Box& blank : setting.blanks) add_blank(blank);
    const Box frame = Box::of(line.box);
    if (ocr::dot(ocr::nearest_edge(frame.along), setting.place.along) > 0) {
      add_words(line, setting.place, setting.is_tiny,
                detail_ != Detail::level_lines && !is_level(frame, setting.place));
      return;
    }
    // Poppler puts a span's text from its first glyph to its last, and in the last one's direction.
    begin_span(to_utf32(ocr::joined(shown_words(line, frame))));
    add_space(setting.place, setting.is_tiny);
    add_words(line, level_box(line, frame.height), false, false);
    add_space(setting.place, setting.is_tiny);
    text_ += "EMC\n";
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_words(const ocr::Line& line, const Box& place, bool is_tiny, bool slopes) {
    Box frame = Box::of(line.box);
    std::vector<ocr::WordSpan> words = shown_words(line, frame);
    const float cosine = ocr::dot(frame.along, place.along);
    const ocr::Interval room =
        ocr::shifted(place.extent(place.along), -ocr::dot(frame.centre, place.along));
    fit_into(words, {room.low / cosine, room.high / cosine});
    if (detail_ != Detail::words) {
      words = {{ocr::joined(words), 0, {words.front().place.low, words.back().place.high}}};
    }
    if (!slopes) {
      frame.centre = frame.centre + place.down() * drop_to(place, frame.centre);
      frame.along = place.along;
    }
    const float size = place.height;
    const float origin = words.front().place.low;
    begin_text(frame, origin, size, is_tiny);
    for (const ocr::WordSpan& word : words) {
      std::u32string characters = to_utf32(word.text);
      const double natural = double(characters.size()) * HiddenFont::advance * size;
      const Point start{word.place.low - origin, 0};
      float length = word.place.length();
      if (&word != &words.back()) {
        // `pdftotext -raw` goes by the gap, and needs 0.15 of the size. In tiny type, a true gap
        // would be wide enough to end the line.
        const float most = (&word + 1)->place.low - word.place.low - (0.16F * size + 1) / cosine;
        length = is_tiny ? most : std::min(length, most);
      }
      text_ += fmt::format("{:.0f} Tz ", std::max(100 * length / natural, 1.0));
      if (!slopes) {
        show(start, font_.encode(&word == &words.back() ? characters : characters + U' '));
      } else {
        // Extractors break a sloping word into letters, unless it is given whole. It then lies
        // level with its first glyph, which is a space on the line's level.
        const Point move =
            place.down() * drop_to(place, frame.centre + frame.along * word.place.low);
        begin_span(characters);
        show(start + Point{ocr::dot(move, frame.along), -ocr::dot(move, frame.down())},
             font_.encode(U" "));
        show(start, font_.encode(characters));
        text_ += "EMC ";
      }
    }
    text_ += "ET\n";
  }

  void begin_span(std::u32string_view text) {
    text_ += fmt::format("/Span<</ActualText<FEFF{}>>>BDC ", hex_utf16(text));
  }

  /// Starts at `offset` from the frame's middle.
  void begin_text(const Box& frame, float offset, float size, bool is_tall) {
    const float height = is_tall ? size * HiddenFont::tall_height : size;
    const Point start = frame.centre + frame.along * offset +
                        frame.down() * (height * float(0.5 - HiddenFont::descent));
    const auto [x, y] = frame.along;
    const auto brief = [](float value) { return std::round(value * 1000) / 1000 + 0.0F; };
    text_ += fmt::format("BT {} {} Tf {} {} {} {} {:.0f} {:.0f} Tm\n",
                         is_tall ? HiddenFont::tall_name(font_name_) : font_name_, std::round(size),
                         brief(x), brief(y), brief(y), brief(-x), start.x, start.y);
    at_ = {};
  }

  /// `place` is in the text's own space, from where it began.
  void show(Point place, std::string_view glyphs) {
    const Point next{std::round(place.x), std::round(place.y)};
    text_ += fmt::format("{} {} Td{}Tj\n", int(next.x - at_.x), int(next.y - at_.y), glyphs);
    at_ = next;
  }

  void add_space(const Box& box, bool is_tall) {
    begin_text(box, -box.length / 2, box.height, is_tall);
    text_ += fmt::format("{:.2f} Tz{}Tj ET\n",
                         100 * box.length / (HiddenFont::advance * box.height), font_.encode(U" "));
  }

  /// For Poppler, a lone space only ends a word, but a pair is a word and has a place.
  void add_blank(const Box& blank) {
    add_space(blank, false);
    begin_span(U"  ");
    add_space(blank, false);
    text_ += "EMC\n";
  }

  HiddenFont& font_;
  std::string font_name_;
  Detail detail_;
  std::string text_;
  Point at_;
};

}  // namespace

std::string text_layer(std::span<const ocr::Line> lines, const QPDFMatrix& matrix, HiddenFont& font,
                       std::string_view font_name) {
  const std::vector<ocr::Line> whole = with_sideways_whole(lines);
  const std::vector<LineSetting> settings = line_settings(whole);
  const auto packed = [&](Detail detail) {
    TextOperators operators(font, font_name, detail);
    for (const ocr::Line& line : whole) {
      if (line.embedded || line.words.empty() || line.text.empty()) continue;
      operators.add(line, settings[&line - whole.data()]);
    }
    if (operators.text().empty()) return std::string();
    return deflated(fmt::format("q {:.8f} {:.8f} {:.8f} {:.8f} {:.4f} {:.4f} cm 3 Tr\n{}Q\n",
                                matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f,
                                operators.text()));
  };
  // Places take more room than text, so on a very dense page only lines get one. A slope takes the
  // text twice, and goes next.
  constexpr std::size_t ample_bytes = 25'000;
  for (const Detail detail : {Detail::words, Detail::lines}) {
    if (std::string stream = packed(detail); stream.size() <= ample_bytes) return stream;
  }
  return packed(Detail::level_lines);
}

}  // namespace shoal::document
