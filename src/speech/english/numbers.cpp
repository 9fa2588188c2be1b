#include "speech/english/numbers.h"

#include <unicode/rbnf.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/fork.h"

namespace shoal::speech {
namespace {

/// Longer numbers are codes, unless commas group their digits.
constexpr std::ptrdiff_t max_plain_digits = 9;
constexpr std::ptrdiff_t max_grouped_digits = 15;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::string spell_out(std::int64_t number, const char16_t* rule_set) {
  static ForkAware<std::mutex> mutex;
  const std::scoped_lock lock(mutex);
  UErrorCode status = U_ZERO_ERROR;
  static const icu::RuleBasedNumberFormat format(icu::URBNF_SPELLOUT, "en", status);
  icu::UnicodeString words;
  icu::FieldPosition unused;
  format.format(number, rule_set, words, unused, status);
  if (U_FAILURE(status)) fail("ICU cannot spell {}: {}", number, u_errorName(status));
  std::string result;
  words.toUTF8String(result);
  return result;
}

}  // namespace

std::int64_t value_of(std::string_view digits) {
  std::int64_t value = 0;
  for (const char digit : digits) {
    if (is_digit(digit)) value = value * 10 + (digit - '0');
  }
  return value;
}

std::string cardinal(std::int64_t number) { return spell_out(number, u"%spellout-cardinal"); }
std::string ordinal(std::int64_t number) { return spell_out(number, u"%spellout-ordinal"); }
std::string year(std::int64_t number) { return spell_out(number, u"%spellout-numbering-year"); }

std::string each_digit(std::string_view digits) {
  std::string words;
  for (const char digit : digits) {
    if (is_digit(digit)) words += (words.empty() ? "" : " ") + cardinal(digit - '0');
  }
  return words;
}

std::string decimal(std::string_view written) {
  const std::size_t point = written.find('.');
  const std::string_view whole = written.substr(0, point);
  const std::ptrdiff_t digits = std::ranges::count_if(whole, is_digit);
  const bool grouped = digits < std::ssize(whole);
  const bool is_code = digits == 0 || whole.front() == '0' ||
                       digits > (grouped ? max_grouped_digits : max_plain_digits);
  std::string words = is_code ? each_digit(whole) : cardinal(value_of(whole));
  if (point != written.npos) words += " point " + each_digit(written.substr(point));
  return words;
}

}  // namespace shoal::speech
