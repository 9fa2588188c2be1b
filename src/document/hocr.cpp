#include <shoal/document.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ocr/geometry.h"
#include "text/utf8.h"

namespace shoal::document {
namespace {

using Corners = std::array<ocr::Point, 4>;

bool is_allowed_in_xml(char32_t point) {
  return point >= ' ' && point != 0xfffe && point != 0xffff;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char32_t point : to_utf32(text)) {
    switch (point) {
      case '<':
        result += "&lt;";
        break;
      case '>':
        result += "&gt;";
        break;
      case '&':
        result += "&amp;";
        break;
      case '"':
        result += "&quot;";
        break;
      default:
        result += is_allowed_in_xml(point) ? to_utf8({&point, 1}) : "\ufffd";
    }
  }
  return result;
}

/// A property's string has no escapes of its own, so what would end it is written as in a URL.
std::string property_string(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    const bool plain =
        static_cast<unsigned char>(c) >= ' ' && c != '"' && c != ';' && c != '%' && c != '\\';
    text += plain ? std::string(1, c) : fmt::format("%{:02X}", int(c));
  }
  return escaped(text + '"');
}

std::string bbox(const Corners& box) {
  const auto [left, right] = std::ranges::minmax(box, {}, &ocr::Point::x);
  const auto [top, bottom] = std::ranges::minmax(box, {}, &ocr::Point::y);
  return fmt::format("bbox {} {} {} {}", std::lround(left.x), std::lround(top.y),
                     std::lround(right.x), std::lround(bottom.y));
}

/// Whole degrees, anticlockwise.
std::string text_angle(const Corners& box) {
  const ocr::Point along = ocr::Box::of(box).along;
  const long degrees =
      (std::lround(std::atan2(-along.y, along.x) * 180 / std::numbers::pi) + 360) % 360;
  return degrees == 0 ? "" : fmt::format("; textangle {}", degrees);
}

}  // namespace

std::string_view hocr_head() {
  return R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="shoal"/>
<meta name="ocr-capabilities" content="ocr_page ocr_line ocrx_word ocrp_wconf"/>
<title>Recognised text</title>
</head>
<body>
)";
}

std::string hocr_page(int index, const Page& source) {
  const Image& image = source.image;
  const std::string resolution =
      image.dpi >= 1 ? fmt::format("; scan_res {0:.0f} {0:.0f}", image.dpi) : "";
  std::string page = fmt::format(
      R"(<div class="ocr_page" id="page_{}" title="image {}; bbox 0 0 {} {}; ppageno {}{}">)",
      index + 1, property_string(source.file), image.width, image.height, index, resolution);
  int line_count = 0;
  int word_count = 0;
  for (const ocr::Line& line : source.lines) {
    page += fmt::format(
        "\n"
        R"(<div class="ocr_line" id="line_{}_{}" title="{}{}">)",
        index + 1, ++line_count, bbox(line.box), text_angle(line.box));
    for (const ocr::Word& word : line.words) {
      if (&word != line.words.data()) page += ' ';
      page += fmt::format(
          R"(<span class="ocrx_word" id="word_{}_{}" title="{}; x_wconf {:.0f}">{}</span>)",
          index + 1, ++word_count, bbox(word.box), 100 * word.score, escaped(word.text));
    }
    page += "</div>";
  }
  return page + "\n</div>\n";
}

std::string_view hocr_foot() { return "</body>\n</html>\n"; }

}  // namespace shoal::document
