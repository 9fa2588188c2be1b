#pragma once

#include <string>
#include <string_view>

#include "speech/text/scanner.h"

namespace shoal::speech {

/// Removes what the Markdown parser leaves: footnotes' marks, a heading's {#anchor}, and emphasis
/// that is not closed, or not yet.
void remove_stray_marks(Token& token);

/// One token without its invisible characters, and with straight quotes and plain letters.
std::string strip_markup(std::string_view token);

}  // namespace shoal::speech
