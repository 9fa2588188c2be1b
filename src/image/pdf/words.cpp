#include "image/pdf/words.h"

#include <cmath>
#include <sstream>

namespace shoal::image {

// A row has a level, five counters, a box, a confidence and the text.
std::vector<std::vector<PdfWord>> parse_words(const std::string& table, float pixels_per_point) {
  constexpr int word_level = 5;
  std::vector<std::vector<PdfWord>> lines;
  bool in_line = false;
  std::istringstream rows(table);
  for (std::string row; std::getline(rows, row);) {
    std::istringstream fields(row);
    fields.imbue(std::locale::classic());
    int level = 0;
    int unused = 0;
    float left = 0, top = 0, width = 0, height = 0;
    std::string text;
    fields >> level >> unused >> unused >> unused >> unused >> unused;
    fields >> left >> top >> width >> height >> unused >> std::ws;
    if (!std::isfinite(left + top + width + height)) continue;
    // A word of white space parts the cells of a row in Shoal's own PDFs.
    const bool is_word = level == word_level && std::getline(fields, text);
    if (is_word) {
      if (!in_line) lines.emplace_back();
      lines.back().push_back({text, left * pixels_per_point, top * pixels_per_point,
                              (left + width) * pixels_per_point,
                              (top + height) * pixels_per_point});
    }
    in_line = is_word;
  }
  return lines;
}

}  // namespace shoal::image
