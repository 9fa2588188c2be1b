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

  Regex pattern;
  Reading read;
};
using Rules = std::vector<Rule>;

// In each list, the first rule that matches wins.

/// Web and mail addresses.
Rules address_rules();
/// Dates, times and decades. `day_first` decides what 01/02/2024 is.
Rules calendar_rules(bool day_first);
/// Money, measures, and every other number.
Rules quantity_rules();
/// Abbreviations, Roman numerals and signs.
Rules abbreviation_rules();

/// Whether `stem` and a full stop stand before a name, as "Dr." does.
bool is_title(std::string_view stem);
bool is_abbreviation(std::string_view stem);

}  // namespace shoal::speech
