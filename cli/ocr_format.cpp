#include "ocr_format.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace shoal::cli {
namespace {

/// A line for each box: its four corners, then its score.
std::string list_boxes(const std::vector<ocr::Line>& lines) {
  std::string text;
  for (const ocr::Line& line : lines) {
    for (const auto [x, y] : line.box) text += fmt::format("{:.0f},{:.0f} ", x, y);
    text += fmt::format("{:.3f}\n", line.score);
  }
  return text;
}

template <class LineOrWord>
Json describe(const LineOrWord& found) {
  Json box = Json::array();
  for (const auto [x, y] : found.box) box.push_back({std::lround(x), std::lround(y)});
  return {{"text", found.text},
          {"score", std::round(found.score * 1e4) / 1e4},
          {"box", std::move(box)}};
}

}  // namespace

Json to_json(const document::Page& page) {
  Json lines = Json::array();
  for (const ocr::Line& line : page.lines) {
    Json words = Json::array();
    for (const ocr::Word& word : line.words) words.push_back(describe(word));
    lines.push_back(describe(line));
    lines.back()["row"] = line.row;
    lines.back()["block"] = line.block;
    if (line.column >= 0) lines.back()["column"] = line.column;
    if (line.embedded) lines.back()["embedded"] = true;
    lines.back()["words"] = std::move(words);
  }
  return {{"file", page.file},
          {"page", page.number},
          {"width", page.image.width},
          {"height", page.image.height},
          {"lines", std::move(lines)}};
}

void OcrFormatter::add(const document::Page& page) {
  const int index = pages_++;
  if (options_.format == OcrFormat::pdf) {
    pdf_.add(page);
  } else if (options_.format == OcrFormat::hocr) {
    take_(std::string(index == 0 ? document::hocr_head() : "") + document::hocr_page(index, page));
  } else if (options_.format == OcrFormat::json) {
    std::string object = to_line(to_json(page));
    object.pop_back();
    take_((index == 0 ? "[\n" : ",\n") + object);
  } else {
    take_(as_text(page, index == 0));
  }
}

std::string OcrFormatter::as_text(const document::Page& page, bool first) {
  const bool markdown = options_.format == OcrFormat::markdown;
  std::string text = first ? "" : "\n";
  if (options_.name_files && (page.number == 1 || page.file != last_file_)) {
    const std::string title = fmt::format("==> {} <==", page.file);
    text += (markdown ? document::to_markdown(std::array{ocr::Line{.text = title, .box = {}}})
                      : title) +
            "\n";
  }
  last_file_ = page.file;
  if (markdown) return text + document::to_markdown(page.lines);
  return text +
         (options_.format == OcrFormat::text ? ocr::to_text(page.lines) : list_boxes(page.lines));
}

void OcrFormatter::finish() {
  if (options_.format == OcrFormat::pdf) pdf_.write(take_);
  if (options_.format == OcrFormat::hocr) take_(document::hocr_foot());
  if (options_.format == OcrFormat::json) take_("\n]\n");
}

}  // namespace shoal::cli
