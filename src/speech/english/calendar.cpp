#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "speech/english/english.h"
#include "speech/english/numbers.h"

namespace shoal::speech {
namespace {

constexpr std::array<std::string_view, 12> months = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};

std::string_view month_named(std::string_view written) {
  return *std::ranges::find_if(
      months, [&](std::string_view month) { return month.starts_with(written.substr(0, 3)); });
}

std::string year_of(std::string_view digits) {
  if (digits.size() == 2 && digits.front() == '0') return "oh " + each_digit(digits.substr(1));
  return year(value_of(digits));
}

std::string with_year(std::string date, std::string_view digits) {
  return digits.empty() ? std::move(date) : fmt::format("{}, {}", date, year_of(digits));
}

std::string numeric_date(std::int64_t day, std::int64_t month, std::string_view year,
                         bool day_first) {
  const std::string_view name = months.at(month - 1);
  return with_year(day_first ? fmt::format("the {} of {}", ordinal(day), name)
                             : fmt::format("{} {}", name, ordinal(day)),
                   year);
}

/// "fifth", or "fifth to seventh".
std::string days(std::string_view first, std::string_view last) {
  return ordinal(value_of(first)) + (last.empty() ? "" : " to " + ordinal(value_of(last)));
}

std::string time_of_day(std::string_view hours, std::string_view minutes, std::string_view seconds,
                        std::string_view half) {
  const std::int64_t hour = value_of(hours);
  const std::int64_t minute = value_of(minutes);
  std::string words = cardinal(hour);
  if (minute > 0) {
    words += (minute < 10 ? " oh " : " ") + cardinal(minute);
  } else if (half.empty()) {
    words += hour >= 1 && hour <= 12 ? " o'clock" : " hundred";
  }
  if (const std::int64_t second = value_of(seconds); second > 0) {
    words += fmt::format(" and {} second{}", cardinal(second), second == 1 ? "" : "s");
  }
  if (!half.empty()) words += half == "a" || half == "A" ? " A M" : " P M";
  return words;
}

/// "three hours and twelve seconds"
std::string duration(const Match& match) {
  constexpr std::array units = {"hour", "minute", "second"};
  std::vector<std::string> parts;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const std::int64_t count = value_of(match[unit + 1]);
    if (count > 0 || (parts.empty() && unit == 2)) {
      parts.push_back(
          fmt::format("{} {}{}", cardinal(count), units.at(unit), count == 1 ? "" : "s"));
    }
  }
  if (parts.size() > 1) parts.back().insert(0, "and ");
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string decade(const Match& match) {
  std::string words = year(value_of(match[1]));
  if (!words.ends_with('y')) return words + "s";
  words.pop_back();
  return words + "ies";
}

}  // namespace

Rules calendar_rules(bool day_first) {
  const std::string month =
      R"(((?:January|February|March|April|May|June|July|August|September|October|November|)"
      R"(December)\b|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?))";
  const std::string day = "(3[01]|[12][0-9]|0?[1-9])";
  const std::string month_number = "(1[0-2]|0?[1-9])";
  const std::string day_range = fmt::format(R"({0}{1}(?:[-–]{0}{1})?\b)", day, "(?:st|nd|rd|th)?");
  const std::string any_year = R"((?:,? ([12][0-9]{3})\b)?)";
  const std::string end = R"((?![-/.:,]?[0-9]))";
  const std::string half = R"( ?([AaPp])\.?[Mm]\b)";
  // Only slashes make a date of a short year: 1.2.10 is a version.
  const std::string last_year = R"((?:[-/.](?=[12][0-9]{3})|/)([0-9]{4}|[0-9]{2}))" + end;

  const std::string clock = "(?<![0-9]:)([0-9]{1,3}):([0-5][0-9])";
  const std::string with_seconds = ":([0-5][0-9])(?![:0-9])";
  const std::string after_duration_word =
      R"((?i)\b(?:in|took|takes?|last(?:s|ed)?|time of|record of|elapsed:?|duration:?|length:?))"
      R"((?: (?:just|only|about|under|over))? $)";
  const std::string after_seconds_word =
      R"((?i)\b(?:took|takes?|every|after|within|wait(?:s|ed)?|lasted|timeout(?: of| is|:)?) $)";
  const auto figures = [](const Match& m) {
    const auto read = [](std::string_view digits) {
      return digits == "00" ? "oh oh" : year_of(digits);
    };
    return digit_groups(m[0], read, " ");
  };

  const Rule day_then_month(day + "[-/.]" + month_number + last_year, [=](const Match& m) {
    return numeric_date(value_of(m[1]), value_of(m[2]), m[3], day_first);
  });
  const Rule month_then_day(month_number + "[-/.]" + day + last_year, [=](const Match& m) {
    return numeric_date(value_of(m[2]), value_of(m[1]), m[3], day_first);
  });
  return {
      {"([12][0-9]{3})[-/]" + month_number + "[-/]" + day + end + "(?:T(?=[0-9]))?",
       [=](const Match& m) {
         return numeric_date(value_of(m[3]), value_of(m[2]), m[1], day_first);
       }},
      day_first ? day_then_month : month_then_day,
      day_first ? month_then_day : day_then_month,
      {month + " " + day_range + R"((?![.:,][0-9]|%))" + any_year,
       [](const Match& m) {
         return with_year(fmt::format("{} {}", month_named(m[1]), days(m[2], m[3])), m[4]);
       }},
      {R"((?:([Tt]he) )?)" + day_range + " (?:of )?" + month + "(?! [0-9]{1,2}\\b)" + any_year,
       [](const Match& m) {
         const std::string_view article = m[1].empty() ? "the" : m[1];
         return with_year(fmt::format("{} {} of {}", article, days(m[2], m[3]), month_named(m[4])),
                          m[5]);
       }},
      {month + "(?= [12][0-9]{3}\\b)",
       [](const Match& m) { return std::string(month_named(m[1])); }},
      {R"((1[0-2]|0?[1-9])(?:[:.]([0-5][0-9])(?::([0-5][0-9]))?)?)" + half,
       [](const Match& m) { return time_of_day(m[1], m[2], m[3], m[4]); }},
      Rule(clock + with_seconds, duration).after(after_duration_word),
      Rule(R"((2[0-4]|[01]?[0-9]):([0-5][0-9]))" + with_seconds,
           [](const Match& m) { return time_of_day(m[1], m[2], m[3], ""); })
          .after(R"((?i)(?:\b(?:at|until|till|since|on)|[-/][0-9]{2},?) $|[0-9]T$)"),
      // Unless it is plain which of those it is, the figures are read as they stand.
      {clock + with_seconds, figures},
      Rule(clock + R"((?![0-9]))", figures).after(after_duration_word),
      {R"((2[0-4]|[01]?[0-9]):([0-5][0-9])(?![0-9]))",
       [](const Match& m) { return time_of_day(m[1], m[2], "", ""); }},

      {R"((10{1,3})'?s(?= of\b))",
       [](const Match& m) {
         return m[1] == "10" ? "tens" : m[1] == "100" ? "hundreds" : "thousands";
       }},
      // Elsewhere, these are seconds.
      Rule(R"(((?:1[0-9]|20)[0-9]0)'?s\b)", decade).unless_after(after_seconds_word),
      Rule(R"(([2-9]0)'?s\b(?! (?:time|delay|interval|limit|window|mark\b|clip)))", decade)
          .after(R"((?i)(?:\b(?:the|his|her|their|my|our|your|early|late|mid|roaring|swinging)|)"
                 R"(0'?s(?:,|,? and|,? or| to))[ -]$|'$|0'?s[-/–]$)"),
      {R"(([2-9]0)(?:'s\b|s(?= (?:music|movies?|films?|songs?|style|fashion|rock|pop|kids?)\b)))",
       decade},
  };
}

}  // namespace shoal::speech
