#include "speech/text/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "base/error.h"

namespace shoal::speech {
namespace {

/// Its general category, such as "Lu".
std::string_view category_of(char32_t character) {
  return utf8proc_category_string(static_cast<utf8proc_int32_t>(character));
}

/// `options` are utf8proc's.
std::string normalize(std::u32string_view text, int options) {
  const std::string bytes = to_utf8(text);
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes),
                   &result, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (length < 0) fail("utf8proc fails: {}", utf8proc_errmsg(length));
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

/// NFKC would make "102" of "10²" and "1o" of "1º", and take Thai and Lao vowels apart.
bool keeps_its_form(char32_t character) {
  constexpr std::u32string_view others = U"ºª´™\u0E33\u0EB3";
  return category_of(character) == "No" || others.find(character) != others.npos;
}

}  // namespace

bool is_space(char32_t character) {
  const std::string_view category = category_of(character);
  return category.starts_with('Z') || category == "Cc";
}

bool is_alphanumeric(char32_t character) {
  const std::string_view category = category_of(character);
  return category.starts_with('L') || category == "Nd";
}

std::string fold_case(std::string_view text) {
  return normalize(to_utf32(text), UTF8PROC_CASEFOLD);
}

std::string plain_forms(std::string_view text) {
  constexpr int nfkc = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT;
  std::string result;
  std::u32string run;
  for (const char32_t character : to_utf32(text)) {
    if (keeps_its_form(character)) {
      result += normalize(run, nfkc) + to_utf8({&character, 1});
      run.clear();
    } else {
      run += character;
    }
  }
  return result + normalize(run, nfkc);
}

std::u32string decompose(std::u32string_view text) {
  return to_utf32(normalize(text, UTF8PROC_STABLE | UTF8PROC_DECOMPOSE));
}

}  // namespace shoal::speech
