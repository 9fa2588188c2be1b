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

Json to_json(const OcrPage& page) {
  Json lines = Json::array();
  for (const ocr::Line& line : page.lines) {
    Json words = Json::array();
    for (const ocr::Word& word : line.words) words.push_back(describe(word));
    lines.push_back(describe(line));
    lines.back()["row"] = line.row;
    lines.back()["words"] = std::move(words);
  }
  return {{"file", page.file},
          {"page", page.number},
          {"width", page.image.width},
          {"height", page.image.height},
          {"lines", std::move(lines)}};
}

std::string OcrFormatter::add(const OcrPage& page) {
  const int index = pages_++;
  if (format_ == OcrFormat::pdf) return pdf_.add_page(page.image, page.lines);
  if (format_ == OcrFormat::hocr) {
    return std::string(index == 0 ? document::hocr_head() : "") +
           document::hocr_page(index, page.file, page.image, page.lines);
  }
  if (format_ != OcrFormat::json) return as_text(page, index == 0);
  std::string object = to_line(to_json(page));
  object.pop_back();
  return (index == 0 ? "[\n" : ",\n") + object;
}

std::string OcrFormatter::as_text(const OcrPage& page, bool first) {
  std::string text = first ? "" : "\n";
  if (name_files_ && (page.number == 1 || page.file != last_file_)) {
    text += fmt::format("==> {} <==\n", page.file);
  }
  last_file_ = page.file;
  return text + (format_ == OcrFormat::text ? ocr::to_text(page.lines) : list_boxes(page.lines));
}

std::string OcrFormatter::finish() {
  if (format_ == OcrFormat::pdf) return pdf_.finish();
  if (format_ == OcrFormat::hocr) return std::string(document::hocr_foot());
  return format_ == OcrFormat::json ? "\n]\n" : "";
}

}  // namespace shoal::cli
