#include "ocr/pipeline.h"

#include <algorithm>

#include "base/error.h"
#include "ocr/detect/initials.h"
#include "ocr/detect/repeats.h"
#include "ocr/ink.h"
#include "ocr/known_text.h"
#include "ocr/layout/drop_capitals.h"
#include "ocr/layout/reading_order.h"
#include "ocr/layout/stray_marks.h"
#include "ocr/text/scripts.h"

namespace shoal::ocr {
namespace {

std::array<Point, 4> corners_within(const Box& box, const Image& image) {
  std::array<Point, 4> corners = box.corners();
  for (Point& corner : corners) {
    corner = {std::clamp(corner.x, 0.0F, float(image.width)),
              std::clamp(corner.y, 0.0F, float(image.height))};
  }
  return corners;
}

std::vector<Line> arrange(std::vector<Found> found, Point along, const Image& image) {
  for (Found& line : found) line.rule = rule_under(image, line.box);
  std::vector<Line> lines;
  for (const Placed& placed : reading_order(found, along)) {
    const Found& source = found[placed.index];
    const Box& box = source.box;
    Line& line = lines.emplace_back(source.text, box.score, corners_within(box, image), placed.row);
    line.block = placed.block;
    line.column = placed.column;
    line.embedded = source.embedded;
    for (const WordSpan& word : source.words) {
      const Box part{box.centre + box.along * word.place.middle(), box.along, word.place.length(),
                     box.height};
      line.words.push_back({word.text, word.score, corners_within(part, image)});
    }
  }
  return lines;
}

/// The direction in which most of the text runs.
Point direction_of(std::span<const Found> lines, Point otherwise) {
  std::vector<Box> boxes;
  std::ranges::transform(lines, std::back_inserter(boxes), &Found::box);
  if (std::ranges::none_of(lines, &Found::embedded)) return otherwise;
  const Point axis = main_axis(boxes);
  float agreement = 0;
  for (const Box& box : boxes) agreement += dot(box.along, axis) * box.length;
  return agreement < 0 ? axis * -1 : axis;
}

}  // namespace

void check_image(const Image& image) {
  if (image.width < 0 || image.height < 0 ||
      image.pixels.size() != std::size_t{3} * image.width * image.height) {
    fail("ocr: an image of {} x {} pixels cannot have {} bytes", image.width, image.height,
         image.pixels.size());
  }
}

Pipeline::Pipeline(std::filesystem::path folder, ModelFolder models)
    : folder_(std::move(folder)), detector_(std::move(models.detector)) {
  if (models.classifier) classifier_.emplace(*models.classifier);
  if (!models.recognizer) return;
  scripts_ = scripts_in(models.recognizer->dictionary);
  recognizer_.emplace(std::move(*models.recognizer));
}

Page Pipeline::find_page(const Image& image, std::span<const Found> known) const {
  check_image(image);
  std::vector<Box> boxes;
  if (!image.pixels.empty() && has_other_marks(image, known)) boxes = detector_.find(image);
  std::erase_if(boxes, [&](const Box& box) { return is_known(box, known); });
  Page page(std::move(boxes));
  if (classifier_) classify(page, image, *classifier_);
  return page;
}

std::vector<Line> Pipeline::detect(const Image& image) const {
  const Page page = find_page(image, {});
  std::vector<Found> found;
  for (const Box& box : page.boxes) found.push_back({box});
  return arrange(std::move(found), page.along, image);
}

std::vector<Line> Pipeline::read(const Image& image, std::vector<Found> known,
                                 std::string_view name) const {
  if (!recognizer_) {
    fail("{} has no recognition network: an .onnx file with \"rec\" in its name or its folder's",
         folder_.string());
  }
  Page page = find_page(image, known);
  const std::vector<Box> initials = take_initials(image, page.boxes);
  if (!initials.empty()) page.upside_down.assign(page.boxes.size(), 0.5F);
  std::vector<Found> found = read_lines(page, image, *recognizer_);
  if (const int unread = unread_lines(page, found); unread > 0) {
    notice(fmt::format(
        "{}: {} of text {} found but could not be read well. This model reads {}; `shoal models "
        "list` has those for other scripts",
        name, unread == 1 ? "1 line" : fmt::format("{} lines", unread),
        unread == 1 ? "was" : "were", scripts_.empty() ? "its own dictionary" : scripts_));
  }
  for (const Box& box : initials) {
    Found initial = read_alone(box, image, *recognizer_);
    if (!initial.text.empty()) found.push_back(std::move(initial));
  }
  remove_repeated_marks(found);
  remove_known_words(found, known);
  attach_drop_capitals(found);
  std::ranges::move(known, std::back_inserter(found));
  remove_stray_marks(found);
  const Point along = direction_of(found, page.along);
  return arrange(std::move(found), along, image);
}

}  // namespace shoal::ocr
