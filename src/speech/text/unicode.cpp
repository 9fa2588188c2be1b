#include "speech/text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "base/error.h"

namespace shoal::speech {
namespace {

/// Calls `function` with a status to set.
template <class Function>
auto checked(const Function& function) {
  UErrorCode status = U_ZERO_ERROR;
  auto result = function(status);
  if (U_FAILURE(status)) fail("ICU fails with {}", u_errorName(status));
  return result;
}

icu::UnicodeString to_icu(std::string_view text) { return icu::UnicodeString::fromUTF8(text); }

icu::UnicodeString to_icu(std::u32string_view text) {
  icu::UnicodeString result;
  for (const char32_t character : text) result.append(static_cast<UChar32>(character));
  return result;
}

std::string from_icu(const icu::UnicodeString& text) {
  std::string result;
  text.toUTF8String(result);
  return result;
}

std::string normalize(const icu::Normalizer2& form, const icu::UnicodeString& text) {
  return from_icu(checked([&](UErrorCode& status) { return form.normalize(text, status); }));
}

}  // namespace

std::u32string to_utf32(std::string_view text) {
  std::u32string result;
  for (std::size_t at = 0; at < text.size();) {
    result += next_character(text, at).value_or(U'\uFFFD');
  }
  return result;
}

std::string to_utf8(std::u32string_view text) { return from_icu(to_icu(text)); }

std::optional<char32_t> next_character(std::string_view text, std::size_t& at) {
  UChar32 character = 0;
  const char* bytes = text.data();
  U8_NEXT(bytes, at, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions): a macro
  if (character < 0) return std::nullopt;
  return character;
}

bool is_space(char32_t character) {
  return u_isUWhiteSpace(character) != 0 || u_isISOControl(character) != 0;
}

bool is_alphanumeric(char32_t character) { return u_isalnum(character) != 0; }

std::string fold_case(std::string_view text) { return from_icu(to_icu(text).foldCase()); }

std::string plain_forms(std::string_view text) {
  // NFKC would make "102" of "10²" and "1o" of "1º", and take Thai and Lao vowels apart.
  static const icu::UnicodeSet changeable = checked(
      [](UErrorCode& status) { return icu::UnicodeSet(u"[^\\p{No}ºª´™\u0E33\u0EB3]", status); });
  static const icu::Normalizer2* const nfkc = checked(icu::Normalizer2::getNFKCInstance);
  return normalize(icu::FilteredNormalizer2(*nfkc, changeable), to_icu(text));
}

std::u32string decompose(std::u32string_view text) {
  // ICU makes it once too, but in a way that the thread sanitizer cannot see.
  static const icu::Normalizer2* const nfd = checked(icu::Normalizer2::getNFDInstance);
  return to_utf32(normalize(*nfd, to_icu(text)));
}

struct Regex::Compiled {
  std::unique_ptr<icu::RegexPattern> pattern;
};

/// A matcher on UTF-8, whose positions count bytes.
class Regex::Search {
 public:
  Search(const Regex& regex, std::string_view text)
      : matcher_(
            checked([&](UErrorCode& status) { return regex.compiled_->pattern->matcher(status); })),
        text_(checked([&](UErrorCode& status) {
          return utext_openUTF8(nullptr, text.data(), text.size(), &status);
        })) {
    matcher_->reset(text_.getAlias());
  }

  icu::RegexMatcher* operator->() const { return matcher_.get(); }

 private:
  std::unique_ptr<icu::RegexMatcher> matcher_;
  icu::LocalUTextPointer text_;
};

Regex::Regex(std::string_view pattern)
    : compiled_(new Compiled{std::unique_ptr<icu::RegexPattern>(checked([&](UErrorCode& status) {
        return icu::RegexPattern::compile(to_icu(pattern), 0, status);
      }))}) {}

std::optional<Match> Regex::match_at(std::string_view text, std::size_t at) const {
  const Search search(*this, text);
  return checked([&](UErrorCode& status) -> std::optional<Match> {
    if (search->lookingAt(static_cast<std::int64_t>(at), status) == 0) return std::nullopt;
    Match match(search->groupCount() + 1);
    for (int group = 0; group < std::ssize(match); ++group) {
      const std::int64_t start = search->start64(group, status);
      if (start >= 0) match[group] = text.substr(start, search->end64(group, status) - start);
    }
    return match;
  });
}

bool Regex::matches(std::string_view whole) const {
  return checked([&](UErrorCode& status) { return Search(*this, whole)->matches(status); }) != 0;
}

bool Regex::is_in(std::string_view text) const {
  return checked([&](UErrorCode& status) { return Search(*this, text)->find(status); }) != 0;
}

std::string Regex::replace(std::string_view text, std::string_view replacement) const {
  return from_icu(checked([&](UErrorCode& status) {
    return Search(*this, text)->replaceAll(to_icu(replacement), status);
  }));
}

}  // namespace shoal::speech
