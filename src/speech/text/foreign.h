#pragma once

// What espeak-ng leaves unread or misreads in languages other than English.

#include <string>
#include <string_view>

namespace shoal::speech {

/// "pt" for "pt-BR".
std::string base_language(std::string_view language);

/// The words for "-" before a number, "<" or ">"; empty if they are not known.
std::string_view sign_in_words(std::string_view language, std::string_view sign);

struct Abbreviation {
  /// In lower case and without spaces, as "z.b.".
  std::string_view written;
  std::string_view spoken;
  /// Whether its full stop is often a sentence's too, as that of "etc." is.
  bool may_end = false;
};

/// `written` may have any case.
const Abbreviation* find_abbreviation(std::string_view language, std::string_view written);

}  // namespace shoal::speech
