#pragma once

#include <map>

#include "document/pdf_objects.h"

namespace shoal::document {

/// A font for text that is never seen. Every character has the same glyph, and a code that maps
/// back to Unicode, so it serves any script in under a kilobyte.
class HiddenFont {
 public:
  /// In ems.
  static constexpr double advance = 0.5;
  static constexpr double descent = 0.2;

  /// A PDF string of codes. It is hexadecimal, so no character can end it.
  std::string encode(std::u32string_view text);

  /// Writes the font as the object `number`, after the last `encode`.
  void write(PdfObjects& objects, int number) const;

 private:
  [[nodiscard]] std::string unicode_map() const;

  std::map<char32_t, int> codes_;
};

}  // namespace shoal::document
