#include "ocr_output.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.h"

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

OcrOutput::OcrOutput(const std::filesystem::path& path, Format format, bool name_files)
    : format_(format), name_files_(name_files), file_(path) {
  namespace fs = std::filesystem;
  const bool stream = path == "-" || path == "/dev/stdout" || open_named_descriptor(path);
  if (stream || !fs::is_regular_file(path)) return;
  beside_path_ = path;
  beside_.emplace(beside_path_.replace_extension(".partial" + path.extension().string()));
}

void OcrOutput::add(const OcrPage& page) {
  if (format_ == Format::json) {
    std::string object = to_line(to_json(page));
    object.pop_back();
    write((empty_ ? "[\n" : ",\n") + object);
  } else {
    std::string text = empty_ ? "" : "\n";
    if (name_files_ && (page.number == 1 || page.file != last_file_)) {
      text += fmt::format("==> {} <==\n", page.file);
    }
    write(text + (format_ == Format::text ? ocr::to_text(page.lines) : list_boxes(page.lines)));
  }
  empty_ = false;
  last_file_ = page.file;
}

void OcrOutput::finish(bool complete) {
  if (empty_) return;
  if (format_ == Format::json) write("\n]\n");
  if (complete || !beside_) {
    file_.commit();
    return;
  }
  beside_->commit();
  notice(fmt::format("the earlier output is kept; what could be read is in {}",
                     beside_path_.string()));
}

void OcrOutput::write(std::string_view text) {
  file_.write(text);
  if (beside_) beside_->write(text);
}

}  // namespace shoal::cli
