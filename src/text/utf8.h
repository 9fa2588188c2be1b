#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shoal {

/// Decodes the character at `at` and steps past it. If the bytes there are not UTF-8, it gives
/// nothing, and steps past as many as could have begun a character, or else one.
std::optional<char32_t> next_character(std::string_view text, std::size_t& at);

/// These three put U+FFFD for what is not a character.
std::u32string to_utf32(std::string_view text);
std::string to_utf8(std::u32string_view text);
std::string repair_utf8(std::string_view text);

/// Whether a byte is part of a character, and not its first.
constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

/// Whether UTF-8 can hold it: surrogates, and all past U+10FFFF, are left out.
constexpr bool is_scalar_value(char32_t code) {
  return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

}  // namespace shoal
