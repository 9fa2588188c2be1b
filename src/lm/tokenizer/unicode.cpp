#include "lm/tokenizer/unicode.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <cstdint>

namespace shoal::gpt {
namespace {

enum class Kind : std::uint8_t { letter, number, space, other };

Kind next_kind(std::string_view text, std::size_t& at) {
  const int character = next_character(text, at);
  if (u_isUWhiteSpace(character) != 0) return Kind::space;
  const std::uint32_t category = U_GET_GC_MASK(character);
  if ((category & U_GC_L_MASK) != 0) return Kind::letter;
  return (category & U_GC_N_MASK) != 0 ? Kind::number : Kind::other;
}

}  // namespace

int next_character(std::string_view text, std::size_t& at) {
  UChar32 character = 0;
  const char* bytes = text.data();
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
  U8_NEXT(bytes, at, text.size(), character);
  return character;
}

std::string to_utf8(int character) {
  std::string text;
  return icu::UnicodeString(character).toUTF8String(text);
}

std::size_t valid_length(std::string_view text) {
  std::size_t valid = 0;
  for (std::size_t at = 0; at < text.size() && next_character(text, at) >= 0;) valid = at;
  return valid;
}

std::size_t word_length(std::string_view text) {
  if (text.starts_with('\'')) {
    for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
      if (text.starts_with(ending)) return ending.size();
    }
  }
  std::size_t last = text.starts_with(' ') && text.size() > 1 ? 1 : 0;
  std::size_t end = last;
  const Kind kind = next_kind(text, end);
  for (std::size_t next = end; next < text.size() && next_kind(text, next) == kind;) {
    last = end;
    end = next;
  }
  // The last of several spaces is left for the word that follows.
  return kind == Kind::space && end < text.size() && last > 0 ? last : end;
}

std::string Utf8Stream::write(std::string_view bytes) {
  held_ += bytes;
  auto length = static_cast<std::int32_t>(held_.size());
  const auto* data = reinterpret_cast<const std::uint8_t*>(held_.data());
  U8_TRUNCATE_IF_INCOMPLETE(data, 0, length);
  return take(length);
}

std::string Utf8Stream::finish() { return take(held_.size()); }

std::string Utf8Stream::take(std::size_t length) {
  std::string text;
  icu::UnicodeString::fromUTF8(std::string_view(held_).substr(0, length)).toUTF8String(text);
  held_.erase(0, length);
  return text;
}

}  // namespace shoal::gpt
