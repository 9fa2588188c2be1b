// Digits that name something rather than count it.

#include <fmt/format.h>

#include "speech/english/english.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

/// "1914-18" and "123-45" leave out their end's first digits.
bool is_range(std::string_view first, std::string_view last) {
  if (first.starts_with('0') || last.starts_with('0')) return first.size() == 4 && last.size() == 2;
  if (last.size() >= 2 && last.size() < first.size())
    first.remove_prefix(first.size() - last.size());
  return value_of(last) > value_of(first);
}

std::string network_address(const Match& match) {
  const std::string host = digit_groups(match[1], decimal, " dot ");
  return match[2].empty() ? host
                          : host + (match[2] == ":" ? ", port " : " slash ") + decimal(match[3]);
}

std::string with_dash(const Match& match) {
  return decimal(match[1]) + " dash " + decimal(match[2]);
}

}  // namespace

Rules code_rules() {
  const std::string alone = R"((?<![0-9][-.,:/]))";
  const std::string end = R"((?![-.,:/]?[0-9]))";
  const std::string octet = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})";
  const std::string pair = alone + "([0-9]{1,9})-([0-9]{1,9})" + end;
  const std::string no_unit = R"((?!\p{L}| ?(?:[%°]|[A-Z]{2}|B\.C)))";
  const auto digits = [](const Match& m) { return digit_groups(m[0], each_digit, ", "); };
  const std::string code_word =
      R"((?i)\b(?:zip|(?:post|pass|bar)?code|pin|id|ext\.|extension|p\.?o\.? box|)"
      R"((?:account|order|serial|tracking|card|reference|confirmation|phone|invoice) (?:number|no\.)))"
      R"((?: is| was| number)?:? #?$)";
  const std::string state =
      R"(\p{Ll},? (?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|)"
      "PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]) $";
  return {
      Rule(alone + fmt::format(R"(({0}(?:\.{0}){{3}})(?:([:/])([0-9]{{1,5}}))?)", octet) + end,
           network_address)
          .unless_after(R"((?i)(?:\bv|version )$)"),
      Rule(":([0-9]{2,5})" + end, [](const Match& m) { return "port " + decimal(m[1]); })
          .after(R"(\blocalhost$)"),
      Rule("[0-9]{3,}(?:-[0-9]+)?" + end, digits).after(code_word),
      Rule("[0-9]{5}(?:-[0-9]{4})?" + end, digits).after(state),
      Rule("(?:911|999|112)" + end, digits).after(R"((?i)\b(?:call|dial)(?:s|l?ed|l?ing)? $)"),
      Rule(pair, with_dash)
          .after(
              R"((?:\b(?:ISO|IEC|IEEE|RFC|DIN|EN|ANSI|ASTM|FIPS|SP|CVE|ECMA|NFPA|Form|Rule)[ -]|)"
              R"(\p{L}|#)$)"),
      Rule(pair, [](const Match& m) { return decimal(m[1]) + " to " + decimal(m[2]); })
          .after(
              R"((?i)\b(?:won|wins?|lost|beat|defeated|led|leads?|trail\w*|drew|tied|score[ds]?|)"
              R"(voted?|passed|ruled)\b[^0-9.,;]{0,30}$)"),
      // A telephone number has three digits and then four.
      Rule(R"((?![0-9]{3}-[0-9]{4})(?=[0-9]{3}|[0-9]+-[0-9]{3}))" + pair + no_unit, with_dash)
          .only_if([](const Match& m) { return !is_range(m[1], m[2]); }),
      {alone + "(?:50-50|20-20|24-7)" + end,
       [](const Match& m) { return digit_groups(m[0], decimal, " "); }},
      // A ratio is small, or is a scale. A verse follows its book's name.
      Rule("(?<=[0-9]):(?=[0-9])", "").after(R"(.\b\p{Lu}\p{Ll}+\.? [0-9]{1,3}$)"),
      Rule("(?<=[0-9]):(?=[0-9]{3})", "colon").unless_after(R"((?<![0-9.])1$)"),
  };
}

}  // namespace shoal::speech
