#include "speech/text/scanner.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "speech/text/markup.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

constexpr char32_t escape = 0x1B;
constexpr std::size_t max_character_bytes = 4;
constexpr std::size_t max_token_bytes = 1000;

bool is_one_of(char32_t character, std::u32string_view set) {
  return set.find(character) != set.npos;
}

}  // namespace

void Decoder::write(std::string_view bytes, const Sink& sink) {
  held_ += bytes;
  std::size_t start = 0;
  while (start < held_.size()) {
    std::size_t end = start;
    const std::optional<char32_t> character = next_character(held_, end);
    const bool may_go_on = end == held_.size() && end - start < max_character_bytes;
    if (!character && may_go_on) break;
    if (!character || *character == 0) refuse(held_[start]);
    sink(*character, std::string_view(held_).substr(start, end - start));
    position_.byte += static_cast<std::int64_t>(end - start);
    ++position_.character;
    line_ += *character == '\n' ? 1 : 0;
    start = end;
  }
  held_.erase(0, start);
}

void Decoder::finish() const {
  if (!held_.empty()) refuse(held_.front());
}

void Decoder::refuse(unsigned char byte) const {
  fail("the text is not UTF-8: line {} has the byte 0x{:02X}; save it as UTF-8", line_, byte);
}

void Scanner::add_gap(Gap gap, bool starts_block) {
  end_token();
  token_.gap = std::max(token_.gap, gap);
  token_.starts_block = token_.starts_block || starts_block;
  in_colour_code_ = false;
}

void Scanner::add(char32_t character, Position from, Position to) {
  const char32_t previous = std::exchange(previous_, character);
  // A terminal's colour code runs from an escape and a bracket to a letter.
  if (character == escape) return;
  if (in_colour_code_ || (previous == escape && character == '[')) {
    in_colour_code_ = previous == escape || is_one_of(character, U"0123456789;?");
    if (!is_space(character)) return;
  }
  if (character == U'\uFEFF' || (character == '\n' && previous == '\r')) return;
  if (is_space(character)) {
    end_token();
    Gap gap = Gap::space;
    if (is_one_of(character, U"\n\r\v\u0085\u2028")) {
      gap = token_.gap >= Gap::line ? Gap::paragraph : Gap::line;
    }
    if (is_one_of(character, U"\f\u2029")) gap = Gap::paragraph;
    token_.gap = std::max(token_.gap, gap);
    return;
  }
  if (token_.text.empty()) token_.from = from;
  token_.text += to_utf8({&character, 1});
  token_.to = to;
  // These marks are written with no space after them.
  if (is_one_of(character, U"—。！？，、；：") || token_.text.size() >= max_token_bytes)
    end_token();
}

void Scanner::end_token() {
  if (token_.text.empty()) return;
  remove_stray_marks(token_);
  if (token_.text.empty()) return;
  sink_(std::exchange(token_, Token{"", {}, {}, Gap::none}));
}

}  // namespace shoal::speech
