#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "speech/english/english.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

/// Parts such as "uk" and "www" are said letter by letter.
std::string address_word(std::string_view word) {
  static const Regex initials(
      "www|io|ai|uk|us|eu|de|ca|au|ac|edu|api|html?|[b-df-hj-np-tv-xz]{2,5}");
  if (!initials.matches(word)) return std::string(word);
  std::string letters;
  for (const unsigned char letter : word) letters += fmt::format(" {:c}", std::toupper(letter));
  return letters;
}

std::string address(const Match& match) {
  static const std::map<std::string_view, std::string_view> signs = {
      {".", "dot"},        {"/", "slash"}, {"@", "at"},     {"-", "dash"},
      {"_", "underscore"}, {":", "colon"}, {"=", "equals"}, {"?", "question mark"},
      {"&", "and"},        {"#", "hash"},  {"+", "plus"},   {"%", "percent"},
      {"~", "tilde"}};
  static const Regex part(R"(([\p{L}\p{M}]+)|([0-9]+)|.)");
  std::string words;
  for (std::string_view rest = match[1]; !rest.empty();) {
    const Match found = *part.match_at(rest);
    if (!found[1].empty()) words += " " + address_word(found[1]);
    if (!found[2].empty()) words += " " + (found[2].size() > 2 ? each_digit : decimal)(found[2]);
    if (signs.contains(found[0])) words += fmt::format(" {}", signs.at(found[0]));
    rest.remove_prefix(found[0].size());
  }
  return words;
}

}  // namespace

Rules address_rules() {
  // What follows an address's last letter or digit is the sentence's punctuation.
  const std::string rest = R"([^\s"<>|]*[\p{L}\p{N}])";
  const std::string host = R"((?:[\p{L}\p{N}-]++\.)+)";
  return {
      {R"((?i:https?://|(?=www\.))()" + rest + ")/?", address},
      {R"((?:mailto:)?([\w.+-]++@)" + host + R"(\p{L}+))", address},
      {"(" + host + R"((?:com|org|net|edu|gov|io|ai|dev|app|info|co|uk|us|eu|de|ca|au)\b(?:[/:])" +
           rest + ")?)/?",
       address},
  };
}

}  // namespace shoal::speech
