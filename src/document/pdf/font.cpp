#include "document/pdf/font.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/error.h"

namespace shoal::document {
namespace {

constexpr int em = 1000;
constexpr int width = int(HiddenFont::advance * em);
constexpr int bottom = -int(HiddenFont::descent * em);
constexpr int top = em + bottom;

/// Big-endian 16-bit fields. A longer field is several of them.
std::string fields(std::initializer_list<std::int64_t> values) {
  std::string bytes;
  for (const std::int64_t value : values)
    bytes += {static_cast<char>(value >> 8), static_cast<char>(value)};
  return bytes;
}

std::string long_field(std::uint32_t value) { return fields({value >> 16U, value}); }

std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    sum += std::uint32_t{static_cast<std::uint8_t>(bytes[i])} << (24 - 8 * (i % 4));
  }
  return sum;
}

/// The tables that PDF asks of an embedded TrueType font. Glyph 0 is empty, and glyph 1 fills its
/// cell, since some viewers select text by its outline.
std::map<std::string, std::string> font_tables() {
  const std::string bounds = fields({0, bottom, width, top});
  const std::string rectangle = fields({1}) + bounds             // one contour
                                + fields({3, 0})                 // its last point; no instructions
                                + "\1\1\1\1"                     // each point is on the curve
                                + fields({0, 0, width, 0})       // steps in x
                                + fields({bottom, em, 0, -em});  // and in y
  return {
      {"glyf", rectangle},
      {"head", fields({1, 0, 1, 0, 0, 0})             // version, revision and the file's checksum
                   + fields({0x5f0f, 0x3cf5, 3, em})  // the magic number, flags and scale
                   + std::string(16, '\0')            // two dates
                   + bounds + fields({0, 8, 2, 0, 0})},  // style, least size, direction and formats
      {"hhea", fields({1, 0, top, bottom, 0})            // version, ascent, descent and gap
                   + fields({width, 0, 0, width, 1, 0, 0})  // extents, and an upright caret
                   + std::string(10, '\0') + fields({2})},  // the count of metrics
      {"hmtx", fields({width, 0, width, 0})},
      {"loca", fields({0, 0, std::ssize(rectangle) / 2})},
      {"maxp", fields({1, 0, 2, 4, 1, 0, 0, 1})  // version; glyphs, points, contours and zones
                   + std::string(16, '\0')},
  };
}

std::string font_file() {
  const std::map<std::string, std::string> tables = font_tables();
  const auto count = std::ssize(tables);
  const auto searched = static_cast<std::int64_t>(std::bit_floor(tables.size()));
  std::string directory =
      fields({1, 0, count, 16 * searched, std::countr_zero(std::size_t(searched)),
              16 * (count - searched)});
  std::string contents;
  std::size_t checksum_at = 0;
  for (const auto& [tag, table] : tables) {
    const std::size_t offset = 12 + 16 * count + contents.size();
    if (tag == "head") checksum_at = offset + 8;
    directory += tag + long_field(checksum(table)) + long_field(offset) + long_field(table.size());
    contents += table + std::string(-table.size() % 4, '\0');
  }
  std::string file = directory + contents;
  return file.replace(checksum_at, 4, long_field(0xb1b0afba - checksum(file)));
}

}  // namespace

std::string HiddenFont::encode(std::u32string_view text) {
  std::string string = "(";
  for (const char32_t point : text) {
    const int code = codes_.emplace(point, codes_.size() + 1).first->second;
    if (code > 0xffff) unsupported("a PDF can have at most 65,535 different characters");
    for (const char byte : fields({code})) {
      if (byte == '(' || byte == ')' || byte == '\\' || byte == '\r') string += '\\';
      string += byte == '\r' ? 'r' : byte;
    }
  }
  return string + ")";
}

std::string HiddenFont::unicode_map() const {
  std::string map =
      "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
      "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
      "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
      "1 begincodespacerange <0000> <FFFF> endcodespacerange\n";
  constexpr std::size_t block = 100;  // the most that one section may hold
  auto entry = codes_.begin();
  for (std::size_t done = 0; done < codes_.size(); done += block) {
    const std::size_t count = std::min(block, codes_.size() - done);
    map += fmt::format("{} beginbfchar\n", count);
    for (std::size_t i = 0; i < count; ++i, ++entry) {
      map += fmt::format("<{:04X}> <{}>\n", entry->second, hex_utf16({&entry->first, 1}));
    }
    map += "endbfchar\n";
  }
  return map + "endcmap CMapName currentdict /CMap defineresource pop end end";
}

HiddenFont::Objects HiddenFont::add_to(QPDF& pdf) const {
  const auto add = [&pdf](const std::string& dictionary) {
    return pdf.makeIndirectObject(QPDFObjectHandle::parse(&pdf, dictionary));
  };
  const std::string bytes = font_file();
  QPDFObjectHandle file = pdf.newStream(bytes);
  file.getDict().replaceKey("/Length1", QPDFObjectHandle::newInteger(std::ssize(bytes)));
  std::string glyph_of_code = fields({0});
  for (std::size_t i = 0; i < codes_.size(); ++i) glyph_of_code += fields({1});
  const std::string glyph_map = pdf.newStream(glyph_of_code).unparse();
  const std::string to_unicode = pdf.newStream(unicode_map()).unparse();

  const auto add_font = [&](std::string_view name, float height) {
    QPDFObjectHandle descriptor = add(fmt::format(
        "<< /Type /FontDescriptor /FontName {4} /Flags 5 /FontBBox [0 {0} {1} {2}] "
        "/ItalicAngle 0 /Ascent {2} /Descent {0} /CapHeight {2} /StemV 80 /FontFile2 {3} >>",
        bottom * height, width, top * height, file.unparse(), name));
    QPDFObjectHandle glyphs = add(
        fmt::format("<< /Type /Font /Subtype /CIDFontType2 /BaseFont {} /FontDescriptor {} /DW {} "
                    "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> "
                    "/CIDToGIDMap {} >>",
                    name, descriptor.unparse(), width, glyph_map));
    return add(
        fmt::format("<< /Type /Font /Subtype /Type0 /BaseFont {} /Encoding /Identity-H "
                    "/DescendantFonts [{}] /ToUnicode {} >>",
                    name, glyphs.unparse(), to_unicode));
  };
  return {add_font("/ShoalHidden", 1), add_font("/ShoalHiddenTall", tall_height)};
}

std::string hex_utf16(std::u32string_view text) {
  std::string digits;
  for (const std::uint32_t point : text) {
    const std::uint32_t high = point - 0x10000;
    digits += point < 0x10000
                  ? fmt::format("{:04X}", point)
                  : fmt::format("{:04X}{:04X}", 0xd800 + (high >> 10U), 0xdc00 + (high & 0x3ffU));
  }
  return digits;
}

}  // namespace shoal::document
