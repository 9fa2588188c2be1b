#include "lm/tokenizer/unicode.h"

#include <utf8proc.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "text/utf8.h"

namespace shoal::gpt {
namespace {

enum class Kind : std::uint8_t { letter, number, space, other };

Kind next_kind(std::string_view text, std::size_t& at) {
  const std::optional<char32_t> character = next_character(text, at);
  if (!character) return Kind::other;
  if ((*character >= '\t' && *character <= '\r') || *character == U'\u0085') return Kind::space;
  // The first letter of a general category, such as "Lu", is its class.
  switch (utf8proc_category_string(static_cast<utf8proc_int32_t>(*character))[0]) {
    case 'L':
      return Kind::letter;
    case 'N':
      return Kind::number;
    case 'Z':
      return Kind::space;
    default:
      return Kind::other;
  }
}

}  // namespace

std::size_t valid_length(std::string_view text) {
  std::size_t valid = 0;
  for (std::size_t at = 0; at < text.size() && next_character(text, at);) valid = at;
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

std::string_view trim_start(std::string_view text) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size() && next_kind(text, at) == Kind::space;) start = at;
  return text.substr(start);
}

std::string_view trim_end(std::string_view text) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (next_kind(text, at) != Kind::space) end = at;
  }
  return text.substr(0, end);
}

std::string normal_form(std::string_view text, NormalForm form) {
  const int options = UTF8PROC_STABLE | (form.composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                      (form.compatible ? UTF8PROC_COMPAT : 0);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (length < 0) throw std::bad_alloc();  // the text is known to be UTF-8
  return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(length)};
}

std::string Utf8Stream::write(std::string_view bytes) {
  held_ += bytes;
  for (std::size_t at = 0; at < held_.size();) {
    const std::size_t start = at;
    const auto first = static_cast<unsigned char>(held_[at]);
    const bool may_begin = first >= 0xC2 && first <= 0xF4;
    if (!next_character(held_, at) && may_begin && at == held_.size()) return take(start);
  }
  return take(held_.size());
}

std::string Utf8Stream::finish() { return take(held_.size()); }

std::string Utf8Stream::take(std::size_t length) {
  std::string text = repair_utf8(std::string_view(held_).substr(0, length));
  held_.erase(0, length);
  return text;
}

}  // namespace shoal::gpt
