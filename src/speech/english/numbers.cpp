#include "speech/english/numbers.h"

#include <algorithm>
#include <array>
#include <map>

namespace shoal::speech {
namespace {

/// Longer numbers are codes, unless commas group their digits.
constexpr std::ptrdiff_t max_plain_digits = 9;
constexpr std::ptrdiff_t max_grouped_digits = 15;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

constexpr std::array small_numbers = {"zero",    "one",     "two",       "three",    "four",
                                      "five",    "six",     "seven",     "eight",    "nine",
                                      "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                                      "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
constexpr std::array tens = {"",      "",      "twenty",  "thirty", "forty",
                             "fifty", "sixty", "seventy", "eighty", "ninety"};

struct Magnitude {
  std::int64_t value;
  const char* name;
};
constexpr auto magnitudes = std::to_array<Magnitude>({{1'000'000'000'000'000, " quadrillion"},
                                                      {1'000'000'000'000, " trillion"},
                                                      {1'000'000'000, " billion"},
                                                      {1'000'000, " million"},
                                                      {1000, " thousand"},
                                                      {100, " hundred"}});

}  // namespace

std::int64_t value_of(std::string_view digits) {
  std::int64_t value = 0;
  for (const char digit : digits) {
    if (is_digit(digit)) value = value * 10 + (digit - '0');
  }
  return value;
}

std::string cardinal(std::int64_t number) {
  for (const auto& [value, name] : magnitudes) {
    if (number < value) continue;
    const std::int64_t rest = number % value;
    return cardinal(number / value) + name + (rest == 0 ? "" : " " + cardinal(rest));
  }
  if (number < 20) return small_numbers.at(number);
  return tens.at(number / 10) + (number % 10 == 0 ? "" : "-" + cardinal(number % 10));
}

std::string ordinal(std::int64_t number) {
  static const std::map<std::string_view, const char*> irregular = {
      {"one", "first"},    {"two", "second"}, {"three", "third"},    {"five", "fifth"},
      {"eight", "eighth"}, {"nine", "ninth"}, {"twelve", "twelfth"}, {"y", "ieth"}};
  std::string words = cardinal(number);
  for (const auto& [ending, changed] : irregular) {
    if (words.ends_with(ending)) return words.erase(words.size() - ending.size()) + changed;
  }
  return words + "th";
}

std::string year(std::int64_t number) {
  // 2005 is "two thousand five", but 1905 is "nineteen oh-five".
  if (number < 1000 || number > 9999 || number % 1000 < 10) return cardinal(number);
  const std::int64_t rest = number % 100;
  const std::string century = cardinal(number / 100);
  if (rest == 0) return century + " hundred";
  return century + (rest < 10 ? " oh-" : " ") + cardinal(rest);
}

std::string each_digit(std::string_view digits) {
  std::string words;
  for (const char digit : digits) {
    if (is_digit(digit)) words += (words.empty() ? "" : " ") + cardinal(digit - '0');
  }
  return words;
}

std::string digit_groups(std::string_view text, std::string (*read)(std::string_view),
                         std::string_view separator) {
  constexpr std::string_view digits = "0123456789";
  std::string words;
  for (std::size_t at = text.find_first_of(digits); at != text.npos;) {
    const std::size_t end = text.find_first_not_of(digits, at);
    words.append(words.empty() ? "" : separator).append(read(text.substr(at, end - at)));
    at = text.find_first_of(digits, end);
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
