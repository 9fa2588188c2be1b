#pragma once

// Documents as the Markdown that speech reads, and where their chapters start.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/export.h"

namespace shoal::speech {

struct Chapter {
  std::string title;
  std::int64_t start = 0;  ///< a byte of the text
};

struct Book {
  std::string text;
  std::vector<Chapter> chapters;  ///< in order; there may be text before the first
};

/// A parsed page takes about 40 times its size in memory.
inline constexpr std::int64_t max_html_bytes = std::int64_t{32} << 20U;

/// By its headings, or by lines such as "CHAPTER IV." if there are more of those.
SHOAL_PRIVATE_API std::vector<Chapter> find_chapters(std::string_view markdown);

/// `bytes` are in UTF-8, or in the encoding that they name.
SHOAL_PRIVATE_API Book read_html(std::string bytes);

/// EPUB 2 or 3. Its chapters are those of its table of contents.
SHOAL_PRIVATE_API Book read_epub(const std::filesystem::path& path);

}  // namespace shoal::speech
