// A decoder forgets its state at a restart marker, just as it does at the start of a strip. So the
// strips' coded data can follow one header, with such a marker between them.

#include "image/jpeg_strips.h"

#include <algorithm>

namespace shoal::image {
namespace {

constexpr std::string_view start_of_image = "\xff\xd8";
constexpr std::string_view end_of_image = "\xff\xd9";

std::string two_bytes(std::uint32_t value) {
  return {static_cast<char>(value >> 8U), static_cast<char>(value)};
}

struct Strip {
  std::string header = {};  ///< with the whole image's height, and up to the scan's own header
  std::string_view scan_header = {};
  std::string_view data = {};
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t block_width = 8;
  std::uint32_t block_height = 8;
};

/// Nothing unless it is baseline, with no restart markers of its own.
std::optional<Strip> parse_strip(std::string_view text, std::uint32_t whole_height) {
  if (!text.starts_with(start_of_image)) return std::nullopt;
  Strip strip;
  for (text.remove_prefix(2); text.size() > 4 && text[0] == '\xff';) {
    const std::size_t length = 2 + big_endian(as_bytes(text), 2, 2);
    std::string_view segment = text.substr(0, length);
    text.remove_prefix(segment.size());
    const Bytes fields = as_bytes(segment);
    if (fields[1] == 0xdd) break;
    if (fields[1] == 0xda) {
      strip.scan_header = segment;
      strip.data = text.substr(0, text.rfind(end_of_image));
      return strip.height > 0 ? std::optional(strip) : std::nullopt;
    }
    strip.header += segment;
    if (fields[1] != 0xc0 || fields.size() < 13) continue;
    strip.height = big_endian(fields, 5, 2);
    strip.width = big_endian(fields, 7, 2);
    strip.header.replace(strip.header.size() - segment.size() + 5, 2, two_bytes(whole_height));
    if (fields[9] == 1) continue;
    strip.block_width = 8 * std::max(fields[11] >> 4, 1);
    strip.block_height = 8 * std::max(fields[11] & 15, 1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> join_jpeg_strips(std::string_view tables,
                                            std::span<const std::string> strips,
                                            std::uint32_t width, std::uint32_t height) {
  constexpr int max_jpeg_side = 65'500;
  if (strips.empty() || height > max_jpeg_side) return std::nullopt;
  std::string file(tables.size() > 4 ? tables.substr(0, tables.size() - 2) : start_of_image);
  if (strips.size() == 1 && strips[0].starts_with(start_of_image)) {
    return file + strips[0].substr(2);
  }
  const std::optional<Strip> first = parse_strip(strips[0], height);
  if (!first || first->width != width || first->height % first->block_height != 0) {
    return std::nullopt;
  }
  const std::uint32_t blocks =
      (width + first->block_width - 1) / first->block_width * (first->height / first->block_height);
  if (blocks > 0xffff) return std::nullopt;
  file += first->header + "\xff\xdd" + two_bytes(4) + two_bytes(blocks);
  file += first->scan_header;
  for (std::size_t i = 0; i < strips.size(); ++i) {
    const std::optional<Strip> strip = parse_strip(strips[i], height);
    if (!strip || strip->header != first->header) return std::nullopt;
    if (i > 0) file += two_bytes(0xffd0 + (i - 1) % 8);
    file += strip->data;
  }
  return file += end_of_image;
}

}  // namespace shoal::image
