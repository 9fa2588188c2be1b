#pragma once

#include <map>
#include <qpdf/QPDF.hh>
#include <string>

namespace shoal::document {

/// A font for text that is never seen. Every character has the same glyph, and a code that maps
/// back to Unicode, so it serves any script in under a kilobyte.
class HiddenFont {
 public:
  /// In ems.
  static constexpr double advance = 0.5;
  static constexpr double descent = 0.2;
  /// A twin of the font claims this height, so that tiny type still covers its line. Poppler
  /// believes an ascent of under 3.
  static constexpr float tall_height = 3;

  struct Objects {
    QPDFObjectHandle plain;
    QPDFObjectHandle tall;
  };

  /// The twin's name among a page's resources.
  static std::string tall_name(std::string_view name) { return std::string(name) + "Tall"; }

  /// A PDF string of codes.
  std::string encode(std::u32string_view text);

  /// Adds the font and its twin to `pdf`, after the last `encode`.
  Objects add_to(QPDF& pdf) const;

 private:
  [[nodiscard]] std::string unicode_map() const;

  std::map<char32_t, int> codes_;
};

/// UTF-16BE, as hexadecimal digits.
std::string hex_utf16(std::u32string_view text);

}  // namespace shoal::document
