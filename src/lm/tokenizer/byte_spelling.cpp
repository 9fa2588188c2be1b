#include "lm/tokenizer/byte_spelling.h"

#include <array>

#include "text/utf8.h"

namespace shoal::gpt {
namespace {

struct Spelling {
  std::array<char32_t, 256> character_of = {};
  std::array<std::optional<char>, 0x200> byte_of = {};
};

constexpr Spelling spelling = [] {
  Spelling table;
  char32_t spare = 0x100;
  for (char32_t byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
    table.character_of[byte] = visible ? byte : spare++;
    table.byte_of[table.character_of[byte]] = std::optional(static_cast<char>(byte));
  }
  return table;
}();

}  // namespace

std::string spell_bytes(std::string_view bytes) {
  std::u32string text;
  for (const unsigned char byte : bytes) text += spelling.character_of[byte];
  return to_utf8(text);
}

std::optional<std::string> read_spelled_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t character = next_character(text, at).value_or(0);
    if (character >= spelling.byte_of.size() || !spelling.byte_of[character]) return std::nullopt;
    bytes += *spelling.byte_of[character];
  }
  return bytes;
}

}  // namespace shoal::gpt
