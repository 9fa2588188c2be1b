#pragma once

// How English reads what is not written as words.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {

/// Gives the words for what its pattern matches. A word may end in a comma, for a pause.
struct Rule {
  using Reading = std::function<std::string(const Match&)>;

  Rule(std::string_view source, Reading reading) : pattern(source), read(std::move(reading)) {}
  Rule(std::string_view source, const char* words)
      : Rule(source, [words](const Match&) { return words; }) {}

  /// These narrow it by the text before the match, whose end `before` must mark with "$".
  Rule after(std::string_view before) && {
    required.emplace(before);
    return std::move(*this);
  }
  Rule unless_after(std::string_view before) && {
    forbidden.emplace(before);
    return std::move(*this);
  }
  Rule only_if(bool (*test)(const Match&)) && {
    condition = test;
    return std::move(*this);
  }

  [[nodiscard]] bool applies(std::string_view before, const Match& match) const {
    return (!required || required->is_in(before)) && !(forbidden && forbidden->is_in(before)) &&
           (condition == nullptr || condition(match));
  }

  Regex pattern;
  Reading read;
  std::optional<Regex> required;
  std::optional<Regex> forbidden;
  bool (*condition)(const Match&) = nullptr;
};
using Rules = std::vector<Rule>;

// In each list, the first rule that matches wins.

/// Web and mail addresses.
Rules address_rules();
/// Dates, times and decades. `day_first` decides what 01/02/2024 is.
Rules calendar_rules(bool day_first);
/// Money, measures, and every other number.
Rules quantity_rules();
/// Network addresses, postcodes, standards and scores.
Rules code_rules();
Rules roman_rules();
/// Abbreviations and signs.
Rules abbreviation_rules();

/// The letters of the first group one by one, and then any second group.
std::string spaced_capitals(const Match& match);

/// Whether `stem` and a full stop stand before a name, as "Dr." does.
bool is_title(std::string_view stem);
bool is_abbreviation(std::string_view stem);

}  // namespace shoal::speech
