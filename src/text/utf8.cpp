#include "text/utf8.h"

#include <array>
#include <bit>

namespace shoal {
namespace {

constexpr char32_t replacement_character = U'\uFFFD';

}  // namespace

std::optional<char32_t> next_character(std::string_view text, std::size_t& at) {
  const auto first = static_cast<unsigned char>(text[at++]);
  if (first < 0x80) return first;
  if (first < 0xC2 || first > 0xF4) return std::nullopt;
  const int length = std::countl_one(first);
  char32_t character = first & (0x7FU >> length);
  // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
  unsigned low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
  unsigned high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
  for (int read = 1; read < length; ++read, ++at) {
    if (at == text.size()) return std::nullopt;
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < low || byte > high) return std::nullopt;
    character = character << 6U | (byte & 0x3FU);
    low = 0x80;
    high = 0xBF;
  }
  return character;
}

std::u32string to_utf32(std::string_view text) {
  std::u32string result;
  for (std::size_t at = 0; at < text.size();) {
    result += next_character(text, at).value_or(replacement_character);
  }
  return result;
}

std::string to_utf8(std::u32string_view text) {
  constexpr std::array<unsigned, 4> length_marks = {0, 0xC0, 0xE0, 0xF0};
  std::string result;
  for (char32_t code : text) {
    if (!is_scalar_value(code)) code = replacement_character;
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    result += static_cast<char>(length_marks[more] | code >> (6 * more));
    while (more-- > 0) result += static_cast<char>(0x80U | (code >> (6 * more) & 0x3FU));
  }
  return result;
}

std::string repair_utf8(std::string_view text) { return to_utf8(to_utf32(text)); }

}  // namespace shoal
