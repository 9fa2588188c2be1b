#pragma once

#include <string>
#include <string_view>

namespace shoal::speech {

/// One token without its Markdown, HTML tags and invisible characters, and with straight quotes
/// and plain letters.
std::string strip_markup(std::string_view token);

}  // namespace shoal::speech
