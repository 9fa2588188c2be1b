#include <fmt/format.h>
#include <fmt/ranges.h>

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

}  // namespace

std::string spaced_capitals(const Match& match) {
  std::string letters;
  for (const unsigned char letter : match[1]) {
    if (letter != '.') letters += fmt::format(" {:c}", std::toupper(letter));
  }
  return match.size() > 2 ? letters + std::string(match[2]) : letters;
}

bool is_title(std::string_view stem) {
  return titles.contains(stem) || stem == "Jr" || stem == "Sr" || stem == "al";
}

bool is_abbreviation(std::string_view stem) {
  static const Regex others(R"(etc|Jan|Mar|Jun|Jul|Sep|[0-9]*(?:ft|oz|lbs?|hrs?|mins?|t[b]?sp))");
  return shortened.contains(stem) || labels.contains(fold_case(stem)) || others.matches(stem);
}

Rules abbreviation_rules() {
  const std::string after_house_number = after_run("[0-9]", R"(\w)", 0, 2, " ");
  const std::string after_common_title =
      after_word({"Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Prof"}, "");
  const auto street = [](const Match& m) { return m[1].empty() ? "Drive" : "Street"; };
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
       street},
      Rule(R"((?:(St)|Dr)\b)", street)
          .after(
              R"(\b(?:on|along|down|onto) (?!Mount|Port|Lake|Fort|Old|Rue|\w+day)\p{Lu}\p{Ll}+ $)"),
      Rule(R"((?:(St)|Dr)\b(?!\.? \p{Lu}))", street)
          .after(
              R"(\b(?!(?:The|A|My|Our|Your|Dear|Ask|Call|See|Yes|No|Thanks|Hello)\b)\p{Lu}\p{Ll}+ $)"),
      lookup("", titles, R"((?:\.|)" + after_common_title + R"()(?= \p{Lu}))"),
      // An answer, and then a count.
      Rule(R"(No\.(?= [0-9]+ (?:people|of|(?!(?:w?as|is|has)\b)\p{Ll}+s)\b))", "No,")
          .after(R"(^"?$)"),
      lookup("(?i)", labels, R"(\.(?= ?[0-9]))"),
      lookup("", shortened, R"((?=\.(?!\p{L})))"),
      {R"(((?:[A-Za-z]\.)+[A-Za-z])\b(?:\.?('s)\b)?)", spaced_capitals},

      {R"((?<=\p{L})\(e?s\))", ""},
      {R"((?<=\b[CF])#)", "sharp"},
      {R"((?<![\w#])#(?=\p{L}))", "hashtag"},
      {R"((?<=[\p{L}0-9])\.(?=\p{Ll})|(?<![^ ])\.(?=\p{L}))", "dot"},
      {R"((?<=\p{L})\.(?=[0-9]))", "point"},
      {R"(/(?=\w))", "slash"},
      {R"(\^(?=-?[0-9]))", "to the power of"},
      {R"(<=(?!>))", "is at most"},
      {">=", "is at least"},
      {"!==?", "is not equal to"},
      {R"((?<![^ (])<(?= |\p{Sc}?[0-9])|(?<=[\w)])<(?=[-\p{Sc}]?[0-9]|\p{L}\b(?!>)))", "less than"},
      {R"((?<![^ (])>(?= |\p{Sc}?[0-9])|(?<=[\w)])>(?=[-\p{Sc}]?\w))", "greater than"},
      {R"([-=]>)", "to"},
      {R"(={3,})", ""},
      {"==", "equals"},
      lookup("", signs, ""),
  };
}

}  // namespace shoal::speech
