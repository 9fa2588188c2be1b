#include "ocr/layout/drop_capitals.h"

#include <utf8proc.h>

#include <algorithm>

#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::ocr {
namespace {

/// The letter in upper case, after any quotation mark. Empty if the text is something else. Alone,
/// O looks like o and 0, and I like l and 1.
std::string initial_of(const std::string& text) {
  std::u32string codes = to_utf32(text);
  if (codes.empty() || codes.size() > 2) return "";
  if (codes.size() == 2 && std::u32string_view(U"\"'“‘«„").find(codes[0]) == codes.npos) return "";
  char32_t& letter = codes.back();
  if (letter == '0') letter = 'O';
  if (letter == 'l' || letter == '|') letter = 'I';
  letter = utf8proc_toupper(static_cast<utf8proc_int32_t>(letter));
  return is_upper_case(letter) ? to_utf8(codes) : "";
}

/// The top one of the lines that start just after the letter. Null unless it spans several.
Found* line_started_by(const Box& letter, std::span<Found> lines) {
  Found* first = nullptr;
  int count = 0;
  for (Found& line : lines) {
    const Box& box = line.box;
    const Interval band = letter.extent(box.down());
    const Interval reach = letter.extent(box.along);
    const float y = dot(box.centre, box.down());
    const float start = box.extent(box.along).low;
    if (box.length < 4 * box.height || band.length() < 1.45F * box.height || y < band.low ||
        y > band.high || start < reach.middle() || start > reach.high + 1.2F * box.height) {
      continue;
    }
    ++count;
    if (first == nullptr || y < dot(first->box.centre, box.down())) first = &line;
  }
  return count >= 2 ? first : nullptr;
}

/// A and I may be words themselves. Then what follows is a word too, which the page may show.
bool stands_alone(const std::string& initial, const std::string& next,
                  std::span<const Found> lines) {
  const auto folded = [](std::string word) {
    for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return word;
  };
  if (initial.back() != 'A' && initial.back() != 'I') return false;
  const std::string word = folded(next);
  const std::string_view common =
      initial.back() == 'I'
          ? " am was have had do did don't can could would will think know remember once first "
          : " new few good great long man woman year day small large little recent number lot ";
  if (common.find(" " + word + " ") != common.npos) return true;
  std::ptrdiff_t uses = 0;
  for (const Found& line : lines) {
    uses += std::ranges::count(line.words, word, [&](auto& other) { return folded(other.text); });
  }
  return word.size() > 2 && uses > 1;
}

}  // namespace

void attach_drop_capitals(std::vector<Found>& lines) {
  for (Found& capital : lines) {
    const std::string initial = initial_of(capital.text);
    Found* line = initial.empty() ? nullptr : line_started_by(capital.box, lines);
    if (line == nullptr || line->words.empty()) continue;
    Box& box = line->box;
    const float start = capital.box.extent(box.along).low - dot(box.centre, box.along);
    const Interval whole{start, box.length / 2};
    if (stands_alone(initial, line->words.front().text, lines)) {
      line->words.insert(line->words.begin(),
                         {initial, capital.box.score, {start, -box.length / 2}});
    } else {
      line->words.front().text.insert(0, initial);
      line->words.front().place.low = start;
    }
    box.centre = box.centre + box.along * whole.middle();
    box.length = whole.length();
    for (WordSpan& word : line->words) word.place = shifted(word.place, -whole.middle());
    line->text = joined(line->words);
    capital.text.clear();
  }
  std::erase_if(lines, [](const Found& line) { return line.text.empty(); });
}

}  // namespace shoal::ocr
