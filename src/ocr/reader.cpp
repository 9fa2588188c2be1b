#include <shoal/ocr.h>

#include "ocr/pipeline.h"

namespace shoal::ocr {

Reader Reader::load(const std::filesystem::path& folder, Precision precision) {
  return Reader(std::make_shared<const Pipeline>(folder, load_model_folder(folder, precision)));
}

std::vector<Line> Reader::detect(const Image& image) const { return pipeline_->detect(image); }

std::vector<Line> Reader::read(const Image& image) const {
  return pipeline_->read(image, {}, "ocr");
}

std::string to_text(const std::vector<Line>& lines) {
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    text += lines[i].text;
    text += i + 1 < lines.size() && lines[i + 1].row == lines[i].row ? ' ' : '\n';
  }
  return text;
}

}  // namespace shoal::ocr
