#include <shoal/document.h>

#include <algorithm>
#include <cmath>

#include "ocr/geometry.h"
#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::document {
namespace {

using Lines = std::span<const ocr::Line>;

/// Splits where `key` changes.
template <class Key>
std::vector<Lines> runs_of(Lines lines, Key key) {
  std::vector<Lines> runs;
  while (!lines.empty()) {
    const auto end = std::ranges::find_if(
        lines, [&](const ocr::Line& line) { return line.*key != lines.front().*key; });
    runs.emplace_back(lines.begin(), end);
    lines = {end, lines.end()};
  }
  return runs;
}

/// Joins wrapped lines. A hyphen at a line's end goes, unless the page has that word with one.
std::string unwrapped(Lines lines, Lines page) {
  std::u32string text;
  for (const ocr::Line& line : lines) {
    const std::u32string next = to_utf32(line.text);
    if (text.empty() || next.empty()) {
      text += next;
      continue;
    }
    const bool broken = text.size() > 1 && text.back() == '-' && ocr::is_letter(text.end()[-2]);
    if (broken && ocr::is_lower_case(next[0])) {
      const std::string whole =
          to_utf8(text.substr(text.rfind(' ') + 1) + next.substr(0, next.find_first_of(U" .,;:")));
      const auto has_it = [&](auto& other) { return other.text.find(whole) != whole.npos; };
      if (std::ranges::none_of(page, has_it)) text.pop_back();
    }
    if (!broken && !(ocr::is_unspaced(text.back()) && ocr::is_unspaced(next[0]))) text += ' ';
    text += next;
  }
  return to_utf8(text);
}

/// Text that Markdown shows as it is.
std::string literal(std::string_view text) {
  std::string result;
  const std::size_t digits = text.find_first_not_of("0123456789");
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool ends_word = i + 1 == text.size() || text[i + 1] == ' ';
    const bool starts_list = i > 0 && i == digits && (c == '.' || c == ')') && ends_word;
    const bool starts_block = i == 0 && (c == '-' || c == '+' || c == '=');
    const bool is_markup = std::string_view("\\`*_[]<>|~#$").find(c) != text.npos;
    if (starts_list || starts_block || is_markup || (c == '&' && !ends_word)) result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result;
}

std::string table_text(Lines lines, Lines page) {
  const int columns = std::ranges::max(lines, {}, &ocr::Line::column).column + 1;
  std::string text;
  for (const Lines row : runs_of(lines, &ocr::Line::row)) {
    std::vector<std::string> cells(columns);
    for (const Lines cell : runs_of(row, &ocr::Line::column)) {
      std::string& content = cells[std::max(cell.front().column, 0)];
      content += (content.empty() ? "" : " ") + literal(unwrapped(cell, page));
    }
    const bool is_first = text.empty();
    text += is_first ? "|" : "\n|";
    for (const std::string& cell : cells) text += " " + cell + " |";
    for (int i = 0; is_first && i < columns; ++i) text += i == 0 ? "\n| --- |" : " --- |";
  }
  return text;
}

/// A measure of the type that most characters are set in. A box's height alone depends too much on
/// which letters it holds.
float type_size(Lines lines) {
  std::vector<float> sizes{0};
  for (const ocr::Line& line : lines) {
    const std::u32string text = to_utf32(line.text);
    const std::size_t widths = text.size() + std::ranges::count_if(text, ocr::is_unspaced);
    const ocr::Box box = ocr::Box::of(line.box);
    sizes.insert(sizes.end(), widths, std::sqrt(box.height * box.length / float(widths + 1)));
  }
  return ocr::median(std::move(sizes));
}

std::string paragraph_text(Lines lines, Lines page, float body_size) {
  const std::string text = unwrapped(lines, page);
  const float size = type_size(lines) / body_size;
  const bool has_words = std::ranges::count_if(to_utf32(text), ocr::is_letter) >= 3;
  if (size > 1.22F && lines.size() <= 3 && has_words) {
    return (size > 1.7F ? "# " : "## ") + literal(text);
  }
  const std::size_t space = text.find(' ');
  const std::string marker = text.substr(0, space);
  if (space != text.npos && ocr::is_list_marker(marker)) {
    const std::string item = literal(std::string_view(text).substr(space + 1));
    if (to_utf32(marker).size() == 1) return "- " + item;
    if (marker[0] >= '0' && marker[0] <= '9' && marker.back() != ']') return marker + " " + item;
  }
  return literal(text);
}

}  // namespace

std::string to_markdown(Lines lines) {
  const float body_size = type_size(lines);
  std::string text;
  for (const Lines block : runs_of(lines, &ocr::Line::block)) {
    if (!text.empty()) text += '\n';
    text += block.front().column >= 0 ? table_text(block, lines)
                                      : paragraph_text(block, lines, body_size);
    text += '\n';
  }
  return text;
}

}  // namespace shoal::document
