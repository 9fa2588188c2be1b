#include "document/code_points.h"

#include <unicode/utf8.h>

namespace shoal::document {

std::u32string code_points(std::string_view text) {
  std::u32string points;
  for (std::size_t at = 0; at < text.size();) {
    UChar32 point = 0;
    U8_NEXT_OR_FFFD(text, at, text.size(), point);  // NOLINT(bugprone-inc-dec-in-conditions)
    points += static_cast<char32_t>(point);
  }
  return points;
}

}  // namespace shoal::document
