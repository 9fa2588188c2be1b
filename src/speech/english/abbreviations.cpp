#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "speech/english/english.h"
#include "speech/english/look_behind.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

using Table = std::map<std::string_view, std::string_view>;

// clang-format off

/// Before a name.
const Table titles = {
    {"Mr", "Mister"}, {"Mrs", "Missus"}, {"Ms", "Miz"}, {"Dr", "Doctor"}, {"Prof", "Professor"},
    {"St", "Saint"}, {"Mt", "Mount"}, {"Ft", "Fort"}, {"Rev", "Reverend"}, {"Fr", "Father"},
    {"Gen", "General"}, {"Col", "Colonel"}, {"Maj", "Major"}, {"Capt", "Captain"},
    {"Lt", "Lieutenant"}, {"Sgt", "Sergeant"}, {"Gov", "Governor"}, {"Sen", "Senator"},
    {"Rep", "Representative"}, {"Pres", "President"}, {"Hon", "Honorable"},
    {"MR", "Mister"}, {"MRS", "Missus"}, {"DR", "Doctor"}};

/// Before a number.
const Table labels = {
    {"no", "number"}, {"nos", "numbers"}, {"p", "page"}, {"pp", "pages"}, {"fig", "figure"},
    {"vol", "volume"}, {"ch", "chapter"}, {"sec", "section"}, {"eq", "equation"},
    {"apt", "apartment"}, {"ext", "extension"}, {"c", "circa"}, {"ca", "circa"}};

/// Wherever a full stop follows.
const Table shortened = {
    {"Mr", "Mister"}, {"Mrs", "Missus"}, {"Dr", "Doctor"}, {"Prof", "Professor"},
    {"St", "Street"}, {"Ave", "Avenue"}, {"Rd", "Road"}, {"Blvd", "Boulevard"},
    {"Jr", "Junior"}, {"Sr", "Senior"}, {"Inc", "Incorporated"}, {"Ltd", "Limited"},
    {"Corp", "Corporation"}, {"Co", "Company"}, {"Bros", "Brothers"}, {"Dept", "Department"},
    {"dept", "department"}, {"govt", "government"}, {"approx", "approximately"},
    {"Approx", "Approximately"}, {"misc", "miscellaneous"}, {"cf", "compare"}, {"viz", "namely"},
    {"Feb", "February"}, {"Apr", "April"}, {"Aug", "August"}, {"Sept", "September"},
    {"Oct", "October"}, {"Nov", "November"}, {"Dec", "December"}, {"Mon", "Monday"},
    {"Tue", "Tuesday"}, {"Tues", "Tuesday"}, {"Wed", "Wednesday"}, {"Thu", "Thursday"},
    {"Thurs", "Thursday"}, {"Fri", "Friday"}};

const Table signs = {
    {"&", "and"}, {"@", "at"}, {"+", "plus"}, {"=", "equals"}, {"%", "percent"}, {"×", "times"},
    {"÷", "divided by"}, {"±", "plus or minus"}, {"≈", "approximately"}, {"≠", "is not equal to"},
    {"≤", "is at most"}, {"≥", "is at least"}, {"°", "degrees"}, {"§", "section"},
    {"©", "copyright"}, {"→", "to"}, {"²", "squared"}, {"³", "cubed"}, {"√", "square root of"},
    {"∞", "infinity"}, {"$", "dollars"}, {"€", "euros"}, {"£", "pounds"}};

// clang-format on

/// A rule for the keys of `table`, between two patterns.
Rule lookup(std::string_view before, const Table& table, std::string_view after) {
  return {
      fmt::format(R"({}(\Q{}\E){})", before, fmt::join(std::views::keys(table), R"(\E|\Q)"), after),
      [&table](const Match& match) {
        const auto exact = table.find(match[1]);
        return std::string(exact != table.end() ? exact->second : table.at(fold_case(match[1])));
      }};
}

std::int64_t roman_value(std::string_view numeral) {
  std::int64_t total = 0;
  std::int64_t largest = 0;
  for (const char letter : std::views::reverse(numeral)) {
    const std::int64_t value = letter == 'I' ? 1 : letter == 'V' ? 5 : 10;
    total += value < largest ? -value : value;
    largest = std::max(largest, value);
  }
  return total;
}

std::string spaced_capitals(const Match& match) {
  std::string letters;
  for (const unsigned char letter : match[1]) {
    if (letter != '.') letters += fmt::format(" {:c}", std::toupper(letter));
  }
  return letters + std::string(match[2]);
}

}  // namespace

bool is_title(std::string_view stem) {
  return titles.contains(stem) || stem == "Jr" || stem == "Sr" || stem == "al";
}

bool is_abbreviation(std::string_view stem) {
  static const Regex others(R"(etc|Jan|Mar|Jun|Jul|Sep|[0-9]*(?:ft|oz|lbs?|hrs?|mins?|t[b]?sp))");
  return shortened.contains(stem) || labels.contains(fold_case(stem)) || others.matches(stem);
}

Rules abbreviation_rules() {
  const std::string roman = R"((?=[IVX])(X{0,3}(?:IX|IV|V?I{0,3}))\b(?!-))";
  const auto roman_cardinal = [](const Match& m) { return cardinal(roman_value(m[1])); };
  const std::string after_house_number = after_run("[0-9]", R"(\w)", 0, 2, " ");
  const std::string after_common_title =
      after_word({"Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Prof"}, "");
  const std::string after_ruler =
      after_word({"Henry", "Edward", "George", "Charles", "James", "William", "Richard",
                  "Elizabeth", "Louis", "Philip", "Napoleon", "Paul", "Pius", "Benedict", "Leo"},
                 " ");
  const std::string after_heading = after_word({"World War", "Chapter", "Part", "Book", "Volume",
                                                "Act", "Section", "Article", "Phase", "Type"},
                                               " ");
  return {
      {R"((?i)e\.g\b\.?)", "for example"},
      {R"((?i)i\.e\b\.?)", "that is"},
      {R"(etc\b)", "et cetera"},
      {R"([Vv]s\b\.?|v\.(?= \p{Lu}))", "versus"},
      {R"(w/o\b)", "without"},
      {R"(w/(?= ))", "with"},
      {R"(Ph\.D\b)", "P H D"},
      // "221B Baker St. London" and "5 Elm Dr." are addresses.
      {"(?=St|Dr)" + after_run(after_house_number + R"(\p{Lu})", R"(\w)", 1, 20, " ") +
           R"((?:(St)|Dr)\b)",
       [](const Match& m) { return m[1].empty() ? "Drive" : "Street"; }},
      lookup("", titles, R"((?:\.|)" + after_common_title + R"()(?= \p{Lu}))"),
      lookup("(?i)", labels, R"(\.(?= ?[0-9]))"),
      lookup("", shortened, R"((?=\.(?!\p{L})))"),
      {R"(((?:[A-Za-z]\.)+[A-Za-z])\b(?:\.?('s)\b)?)", spaced_capitals},

      {after_ruler + R"((?!I\b(?! ?[,.;]| was| of)))" + roman + "('s)?",
       [](const Match& m) { return fmt::format("the {}{}", ordinal(roman_value(m[1])), m[2]); }},
      {after_heading + roman, roman_cardinal},
      {R"((?=[IVX]{2})(?!IV\b|XXX?\b))" + roman, roman_cardinal},

      {R"((?<=\p{L})\(e?s\))", ""},
      {R"((?<=\b[CF])#)", "sharp"},
      {R"((?<![\w#])#(?=\p{L}))", "hashtag"},
      {R"((?<=[\p{L}0-9])\.(?=\p{Ll})|(?<![^ ])\.(?=\p{L}))", "dot"},
      {R"((?<=\p{L})\.(?=[0-9]))", "point"},
      {R"(/(?=\w))", "slash"},
      {R"(\^(?=-?[0-9]))", "to the power of"},
      {R"((?<![^ ])<=(?= ))", "is at most"},
      {R"((?<![^ ])>=(?= ))", "is at least"},
      {R"((?<![^ ])!=(?= ))", "is not equal to"},
      {R"((?<![^ (])<(?= |\p{Sc}?[0-9]))", "less than"},
      {R"((?<![^ (])>(?= |\p{Sc}?[0-9]))", "greater than"},
      {R"([-=]>)", "to"},
      {R"(={3,})", ""},
      {"==", "equals"},
      lookup("", signs, ""),
  };
}

}  // namespace shoal::speech
