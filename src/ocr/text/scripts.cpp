#include "ocr/text/scripts.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "text/utf8.h"

namespace shoal::ocr {
namespace {

struct Script {
  std::string_view name;
  char32_t first;
  char32_t last;
  int least_letters;  ///< dictionaries have a few of many scripts, as symbols
  bool unspaced = false;

  [[nodiscard]] bool has(char32_t code) const { return code >= first && code <= last; }
};

constexpr auto known_scripts = std::to_array<Script>({
    {"Latin", 'A', 'z', 26},
    {"Greek", 0x386, 0x3ce, 56},
    {"Cyrillic", 0x400, 0x4ff, 60},
    {"Hebrew", 0x5d0, 0x5ea, 22},
    {"Arabic", 0x620, 0x6ff, 28},
    {"Devanagari", 0x900, 0x97f, 40},
    {"Tamil", 0xb80, 0xbff, 25},
    {"Telugu", 0xc00, 0xc7f, 40},
    {"Kannada", 0xc80, 0xcff, 40},
    {"Thai", 0xe00, 0xe7f, 40, true},
    {"Chinese", 0x3400, 0x9fff, 1000, true},
    {"Japanese", 0x3040, 0x30ff, 140, true},
    {"Korean", 0xac00, 0xd7a3, 1000},
});

utf8proc_category_t category_of(char32_t code) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

}  // namespace

std::string scripts_in(std::span<const std::string> dictionary) {
  std::u32string letters;
  for (const std::string& entry : dictionary) letters += to_utf32(entry);
  std::vector<std::string_view> names;
  for (const Script& script : known_scripts) {
    const auto count = std::ranges::count_if(letters, [&](auto code) { return script.has(code); });
    if (count >= script.least_letters) names.push_back(script.name);
  }
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    list.append(i == 0 ? "" : i + 1 == names.size() ? " and " : ", ").append(names[i]);
  }
  return list;
}

bool is_unspaced(char32_t code) {
  const bool is_wide_mark = (code >= 0x3000 && code < 0x3040) || (code >= 0xff00 && code < 0xff66);
  return is_wide_mark || std::ranges::any_of(known_scripts, [code](const Script& script) {
           return script.unspaced && script.has(code);
         });
}

bool is_lower_case(char32_t code) { return category_of(code) == UTF8PROC_CATEGORY_LL; }

bool is_upper_case(char32_t code) { return category_of(code) == UTF8PROC_CATEGORY_LU; }

bool is_letter(char32_t code) {
  return category_of(code) >= UTF8PROC_CATEGORY_LU && category_of(code) <= UTF8PROC_CATEGORY_LO;
}

char32_t on_baseline(char32_t code) {
  const auto point = static_cast<utf8proc_int32_t>(code);
  const auto type = utf8proc_get_property(point)->decomp_type;
  if (type != UTF8PROC_DECOMP_TYPE_SUPER && type != UTF8PROC_DECOMP_TYPE_SUB) return code;
  utf8proc_int32_t plain = 0;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  return utf8proc_decompose_char(point, &plain, 1, options, nullptr) == 1 ? char32_t(plain) : code;
}

bool is_list_marker(std::string_view word) {
  const std::u32string codes = to_utf32(word);
  if (codes.size() == 1) {
    const bool is_shape = codes[0] >= 0x25a0 && codes[0] < 0x27c0;
    return is_shape || std::u32string_view(U"•·‣*-–").find(codes[0]) != codes.npos;
  }
  if (word.starts_with('(') || word.starts_with('[')) word.remove_prefix(1);
  if (word.size() < 2 || std::string_view(".)]").find(word.back()) == word.npos) return false;
  const bool is_lettered = word.size() == 2 && word[0] >= 'a' && word[0] <= 'z';
  return is_lettered ||
         (word.size() <= 4 && word.find_first_not_of("0123456789") == word.size() - 1);
}

}  // namespace shoal::ocr
