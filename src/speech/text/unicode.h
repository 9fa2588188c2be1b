#pragma once

// Classes and normal forms of characters, on UTF-8.

#include <string>
#include <string_view>

#include "text/utf8.h"

namespace shoal::speech {

bool is_space(char32_t character);
bool is_alphanumeric(char32_t character);

std::string fold_case(std::string_view text);

/// Ligatures, wide and styled letters become plain ones, and accents join their letters.
std::string plain_forms(std::string_view text);

/// Accents become characters of their own.
std::u32string decompose(std::u32string_view text);

}  // namespace shoal::speech
