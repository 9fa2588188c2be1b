#include <shoal/ocr.h>

#include <algorithm>

#include "base/error.h"
#include "ocr/detect/detector.h"
#include "ocr/layout/direction.h"

namespace shoal::ocr {
namespace {

void check_image(const Image& image) {
  if (image.width < 0 || image.height < 0 ||
      image.pixels.size() != std::size_t{3} * image.width * image.height) {
    fail("ocr: an image of {} x {} pixels cannot have {} bytes", image.width, image.height,
         image.pixels.size());
  }
}

std::array<Point, 4> corners_within(const Box& box, const Image& image) {
  std::array<Point, 4> corners = box.corners();
  for (Point& corner : corners) {
    corner = {std::clamp(corner.x, 0.0F, float(image.width)),
              std::clamp(corner.y, 0.0F, float(image.height))};
  }
  return corners;
}

std::vector<Line> arrange(const std::vector<Found>& found, Point along, const Image& image) {
  std::vector<Line> lines;
  int row = 0;
  for (const std::vector<std::size_t>& indices : reading_order(found, along)) {
    for (const std::size_t index : indices) {
      const auto& [box, text, words] = found[index];
      lines.push_back({text, box.score, corners_within(box, image), row});
      for (const WordSpan& word : words) {
        const Box part{box.centre + box.along * word.place.middle(), box.along, word.place.length(),
                       box.height};
        lines.back().words.push_back({word.text, word.score, corners_within(part, image)});
      }
    }
    ++row;
  }
  return lines;
}

}  // namespace

struct Reader::Networks {
  Networks(std::filesystem::path path, ModelFolder models)
      : folder(std::move(path)), detector(std::move(models.detector)) {
    if (models.classifier) classifier.emplace(*models.classifier);
    if (models.recognizer) recognizer.emplace(std::move(*models.recognizer));
  }

  [[nodiscard]] Page find_page(const Image& image) const {
    check_image(image);
    Page page(image.pixels.empty() ? std::vector<Box>() : detector.find(image));
    if (classifier) classify(page, image, *classifier);
    return page;
  }

  std::filesystem::path folder;
  Detector detector;
  std::optional<Classifier> classifier;
  std::optional<Recognizer> recognizer;
};

Reader Reader::load(const std::filesystem::path& folder, Precision precision) {
  return Reader(std::make_shared<const Networks>(folder, load_model_folder(folder, precision)));
}

std::vector<Line> Reader::detect(const Image& image) const {
  const Page page = networks_->find_page(image);
  std::vector<Found> found;
  for (const Box& box : page.boxes) found.push_back({box});
  return arrange(found, page.along, image);
}

std::vector<Line> Reader::read(const Image& image) const {
  if (!networks_->recognizer) {
    fail("{} has no recognition network: an .onnx file with \"rec\" in its name or its folder's",
         networks_->folder.string());
  }
  Page page = networks_->find_page(image);
  const std::vector<Found> found = read_lines(page, image, *networks_->recognizer);
  return arrange(found, page.along, image);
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
