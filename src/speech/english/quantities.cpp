#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "speech/english/english.h"
#include "speech/english/look_behind.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

struct Noun {
  std::string_view one;
  std::string_view many = {};  ///< if it is not `one` and an "s"

  [[nodiscard]] std::string after(std::string_view number) const {
    if (number == "1") return std::string(one);
    return many.empty() ? fmt::format("{}s", one) : std::string(many);
  }
};

struct Currency {
  Noun whole;
  Noun hundredth = {};
};

const std::map<std::string_view, Currency>& currencies() {
  constexpr Noun cent = {"cent"};
  constexpr Currency dollar = {{"dollar"}, cent};
  constexpr Currency euro = {{"euro"}, cent};
  constexpr Currency pound = {{"pound"}, {"penny", "pence"}};
  constexpr Currency yen = {{"yen", "yen"}};
  constexpr Currency rupee = {{"rupee"}};
  static const std::map<std::string_view, Currency> table = {{"$", dollar},
                                                             {"USD", dollar},
                                                             {"€", euro},
                                                             {"EUR", euro},
                                                             {"£", pound},
                                                             {"GBP", pound},
                                                             {"¥", yen},
                                                             {"JPY", yen},
                                                             {"₹", rupee},
                                                             {"INR", rupee},
                                                             {"₩", {{"won", "won"}}},
                                                             {"₽", {{"ruble"}}},
                                                             {"CHF", {{"franc"}}},
                                                             {"US$", {{"U S dollar"}, cent}},
                                                             {"C$", {{"Canadian dollar"}, cent}},
                                                             {"A$", {{"Australian dollar"}, cent}}};
  return table;
}

const std::map<std::string_view, Noun>& units() {
  // clang-format off
  static const std::map<std::string_view, Noun> table = {
      {"%", {"percent", "percent"}}, {"‰", {"per mille", "per mille"}}, {"¢", {"cent"}},
      {"°", {"degree"}}, {"°C", {"degree Celsius", "degrees Celsius"}},
      {"°F", {"degree Fahrenheit", "degrees Fahrenheit"}},
      {"nm", {"nanometer"}}, {"μm", {"micrometer"}}, {"mm", {"millimeter"}},
      {"cm", {"centimeter"}}, {"m", {"meter"}}, {"km", {"kilometer"}},
      {"ft", {"foot", "feet"}}, {"yd", {"yard"}}, {"mi", {"mile"}}, {"ha", {"hectare"}},
      {"μg", {"microgram"}}, {"mcg", {"microgram"}}, {"mg", {"milligram"}}, {"g", {"gram"}},
      {"kg", {"kilogram"}}, {"oz", {"ounce"}}, {"lb", {"pound"}}, {"lbs", {"pound"}},
      {"ml", {"milliliter"}}, {"mL", {"milliliter"}}, {"dL", {"deciliter"}}, {"l", {"liter"}},
      {"L", {"liter"}}, {"gal", {"gallon"}}, {"tsp", {"teaspoon"}}, {"tbsp", {"tablespoon"}},
      {"ns", {"nanosecond"}}, {"μs", {"microsecond"}}, {"ms", {"millisecond"}}, {"s", {"second"}},
      {"sec", {"second"}}, {"secs", {"second"}}, {"min", {"minute"}}, {"mins", {"minute"}},
      {"h", {"hour"}}, {"hr", {"hour"}}, {"hrs", {"hour"}}, {"wk", {"week"}}, {"mo", {"month"}},
      {"yr", {"year"}}, {"yrs", {"year"}},
      {"mph", {"mile per hour", "miles per hour"}},
      {"kph", {"kilometer per hour", "kilometers per hour"}},
      {"Hz", {"hertz", "hertz"}}, {"kHz", {"kilohertz", "kilohertz"}},
      {"MHz", {"megahertz", "megahertz"}}, {"GHz", {"gigahertz", "gigahertz"}},
      {"kB", {"kilobyte"}}, {"KB", {"kilobyte"}}, {"MB", {"megabyte"}}, {"GB", {"gigabyte"}},
      {"TB", {"terabyte"}}, {"KiB", {"kibibyte"}}, {"MiB", {"mebibyte"}}, {"GiB", {"gibibyte"}},
      {"Mbps", {"megabit per second", "megabits per second"}},
      {"Gbps", {"gigabit per second", "gigabits per second"}},
      {"V", {"volt"}}, {"kV", {"kilovolt"}}, {"mA", {"milliamp"}}, {"mAh", {"milliamp hour"}},
      {"W", {"watt"}}, {"kW", {"kilowatt"}}, {"MW", {"megawatt"}}, {"GW", {"gigawatt"}},
      {"kWh", {"kilowatt hour"}}, {"kJ", {"kilojoule"}}, {"kcal", {"kilocalorie"}},
      {"kPa", {"kilopascal"}}, {"dB", {"decibel"}}, {"px", {"pixel"}}};
  // clang-format on
  return table;
}

/// A group that matches any key of `table`.
template <class Table>
std::string any_key(const Table& table) {
  // In reverse order, a key comes before those that it starts with.
  return fmt::format(R"((\Q{}\E))",
                     fmt::join(table | std::views::reverse | std::views::keys, R"(\E|\Q)"));
}

std::string scale_word(std::string_view written) {
  if (written.empty()) return "";
  const std::string name = fold_case(written);
  if (name == "k" || name == "thousand") return " thousand";
  if (name.starts_with('m')) return " million";
  return name.starts_with('b') ? " billion" : " trillion";
}

/// " per hour", for the "h" of "km/h".
std::string per(std::string_view name) {
  if (name.empty()) return "";
  const auto unit = units().find(name);
  return fmt::format(" per {}", unit == units().end() ? name : unit->second.one);
}

std::string money(std::string_view sign, std::string_view amount, std::string_view scale) {
  const Currency& currency = currencies().at(sign);
  const std::size_t point = amount.find('.');
  const bool has_cents = point != amount.npos && amount.size() - point == 3;
  if (!scale.empty() || !has_cents || currency.hundredth.one.empty()) {
    return fmt::format("{}{} {}", decimal(amount), scale_word(scale),
                       currency.whole.after(scale.empty() ? amount : ""));
  }
  const std::string_view whole = amount.substr(0, point);
  const std::int64_t cents = value_of(amount.substr(point));
  std::string small = cardinal(cents) + " " + currency.hundredth.after(std::to_string(cents));
  if (whole.find_first_not_of('0') == whole.npos) return small;
  return money(sign, whole, "") + (cents == 0 ? "" : " and " + small);
}

std::string measure(const Match& match) {
  const std::string_view power = match[4];
  const char* dimension = power.empty() ? "" : power == "²" ? "square " : "cubic ";
  return fmt::format("{}{} {}{}{}", decimal(match[1]), scale_word(match[2]), dimension,
                     units().at(match[3]).after(match[2].empty() ? match[1] : ""), per(match[5]));
}

std::string fraction(std::string_view whole, std::string_view above, std::string_view below) {
  const std::int64_t parts = value_of(below);
  const std::string name = ordinal(parts);
  const Noun noun = parts == 2 ? Noun{"half", "halves"} : parts == 4 ? Noun{"quarter"} : Noun{name};
  if (whole.empty()) return decimal(above) + " " + noun.after(above);
  const char* article = parts == 8 ? "an" : "a";
  return fmt::format("{} and {} {}", decimal(whole), above == "1" ? article : decimal(above),
                     noun.after(above));
}

std::string fraction_sign(const Match& match) {
  static const std::map<std::string_view, std::string_view> signs = {
      {"½", "12"}, {"⅓", "13"}, {"⅔", "23"}, {"¼", "14"}, {"¾", "34"},
      {"⅕", "15"}, {"⅛", "18"}, {"⅜", "38"}, {"⅝", "58"}, {"⅞", "78"}};
  const std::string_view digits = signs.at(match[2]);
  return fraction(match[1], digits.substr(0, 1), digits.substr(1));
}

std::string telephone(const Match& match) {
  return (match[0].starts_with('+') ? "plus " : "") + digit_groups(match[0], each_digit, ", ");
}

}  // namespace

Rules quantity_rules() {
  const std::string number =
      R"(((?>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+|(?<![\w.])(?=\.[0-9]))(?>\.[0-9]+)?+))";
  const std::string scale =
      R"((?:(?=(?: (?i:thousand|[mb]illion|trillion)| ?[mbt]n|[kKmMbBT])\b) ?(\w+))?)";
  const std::string currency = any_key(currencies());
  const std::string rate = R"((?:/(\p{L}+))?)";
  const std::string amount_follows = R"((?=[-−]?\p{Sc}?\.?[0-9]))";
  const std::string whole = R"((?![.,]?[0-9]))";
  const std::string after_digit = "(?<=[0-9]|[0-9] )";
  const std::string after_am_or_pm =
      fmt::format(R"((?<={0}m |{0}m\. |{0}\.m |{0}\.m\. ))", after_digit + "[ap]");
  const std::string after_year_word = after_word({"in", "since", "until", "year", "AD"}, " ");
  return {
      {currency + " ?" + number + scale + R"((?:[-–]\1?| [-–] \1))" + number + scale + rate,
       [](const Match& m) {
         return fmt::format("{}{} to {}{}", decimal(m[2]), scale_word(m[3]),
                            money(m[1], m[4], m[5]), per(m[6]));
       }},
      {after_word({"[Aa]", "[Aa]n"}, " ") + currency + number + scale + R"((?= \p{L}))",
       [](const Match& m) {
         return fmt::format("{}{} {}", decimal(m[2]), scale_word(m[3]),
                            currencies().at(m[1]).whole.one);
       }},
      {currency + " ?" + number + scale + rate,
       [](const Match& m) { return money(m[1], m[2], m[3]) + per(m[4]); }},
      {number + scale + " ?" + currency + R"((?! ?[0-9]|\p{L}))" + rate,
       [](const Match& m) { return money(m[3], m[1], m[2]) + per(m[4]); }},

      {R"(\+[0-9]{1,3}(?:[ -]\(?[0-9]{2,4}\)?){2,5}(?![0-9]))", telephone},
      {R"((?:\([0-9]{3}\) ?|[0-9]{3}[ .])[0-9]{3}[-.][0-9]{4}\b)", telephone},
      {R"([0-9]+(?:-[0-9]+){2,}(?<=[0-9]{3}|[0-9]{3}-[0-9])|[0-9]{3}-[0-9]{4}(?<!0)\b)", telephone},
      {R"([0-9]+(?:\.[0-9]+){2,})",
       [](const Match& m) { return digit_groups(m[0], decimal, " point "); }},

      {R"(([0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,12})(?i:st|nd|rd|th)\b)",
       [](const Match& m) { return ordinal(value_of(m[1])); }},
      {R"((?<!/)(?:([0-9]{1,3})[ -])?(?=1/2|[12]/3|[13]/4|[1-4]/5|[15]/6|[1357]/8|1/1[06]))"
       R"(([0-9])/([2-8]|1[06])(?![0-9/]))",
       [](const Match& m) { return fraction(m[1], m[2], m[3]); }},
      {"(?:([0-9]+) ?)?([½⅓⅔¼¾⅕⅛⅜⅝⅞])", fraction_sign},
      {R"(([0-9])'(1[01]|[0-9])(?:"|''))",
       [](const Match& m) { return decimal(m[1]) + " foot " + decimal(m[2]); }},
      {number + "(?: (thousand|[mb]illion))? ?" + any_key(units()) +
           R"(([²³])?(?![\p{L}0-9']|-\p{L}|\.\p{L}))" + rate,
       measure},
      {number + R"([eE]([-+]?)([0-9]{1,3})\b)",
       [](const Match& m) {
         return fmt::format("{} times ten to the power of {}{}", decimal(m[1]),
                            m[2] == "-" ? "minus " : "", cardinal(value_of(m[3])));
       }},
      {R"([1-9][0-9]{0,2}(?: [0-9]{3}){0,3} 000\b)",
       [](const Match& m) { return cardinal(value_of(m[0])); }},
      // A count of things, though "the 1984 Olympics" and "in 1984 things changed" have years.
      Rule(
          R"([12][0-9]{3}(?= (?:people|men|women|children|feet|(?!(?:w?as|is|has|his|its|this|thus|)"
          R"(plus|versus|across|onwards|unless|perhaps|sees|marks|brings|begins|ends)\b)\p{Ll}+s)\b))",
          [](const Match& m) { return decimal(m[0]); })
          .unless_after(R"((?i)(?:\b(?:in|since|until|year|AD|the|of|by|from|before|after|around|)"
                        R"(its|his|her|their|early|late|and|to)|[0-9],) $|[-–(]$|^$)"),
      // Early years look like counts, so they need a word before them.
      {"(?:1[5-9]|20|(?i:" + after_year_word + ")1[0-4])[0-9]{2}" + whole,
       [](const Match& m) { return year(value_of(m[0])); }},
      {number, [](const Match& m) { return decimal(m[1]); }},

      {R"((?<=[0-9] )[-–](?= [0-9.]+ ?=))", "minus"},
      {after_run(after_digit, R"([\p{L}%°.])", 0, 4, "") + "(?<! )[-–]" + amount_follows, "to"},
      {"(?:(?<=[0-9%] )|" + after_am_or_pm + ")[-–] " + amount_follows, "to"},
      {R"((?<![\p{L}\p{N}-])[-–](?=\p{Sc}?\.?[0-9])|−)", "minus"},
      {R"((?<=[0-9]):(?=[0-9]))", "to"},
      {R"((?<=[0-9])x(?=[0-9])|(?<=[0-9] )x(?= [0-9]))", "by"},
      {R"((?<=[0-9])x\b|)" + after_digit + R"(\*(?= ?[0-9]))", "times"},
      {R"((?<=[0-9])/(?=[0-9]))", ""},
      {R"((?<=[0-9])'?s\b)", ""},
      {R"((?<=[0-9]) ?bn\b)", "billion"},
      {R"((?<=[0-9])M\b)", "million"},
      {R"((?<=[0-9])k\b)", "thousand"},
      {R"(#(?=[0-9]))", "number"},
      {"~" + amount_follows, "about"},
  };
}

}  // namespace shoal::speech
