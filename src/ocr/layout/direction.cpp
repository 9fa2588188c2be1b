#include "ocr/layout/direction.h"

#include <cmath>

namespace shoal::ocr {
namespace {

constexpr float least_score = 0.5F;  // below it, a line is taken for a picture
constexpr float sure_score = 0.9F;   // below it, a line is read in other directions too
constexpr float sure_angle = 0.9F;

/// An edge in a photo is often read, with confidence, as one very long dash.
bool is_text(const Reading& reading, const Box& box) {
  constexpr float widest_character = 4;  // in heights
  return reading.score >= least_score &&
         box.length <= widest_character * box.height * float(reading.characters);
}

/// The other ways in which a box might be read.
void add_alternatives(const Box& box, Point along, std::vector<Box>& boxes) {
  boxes.push_back(box.reversed());
  if (box.height > 1.3F * box.length) boxes.push_back(box.quarter_turned());
  const bool crosswise = std::abs(dot(box.along, along)) < 0.5F;
  if (crosswise && box.length < 3 * box.height) boxes.push_back(box.facing(along));  // a lone 1
}

std::vector<Found> best_readings(const Page& page, const Image& image,
                                 const Recognizer& recognizer) {
  std::vector<Box> boxes = page.boxes;
  std::vector<Reading> readings = recognizer.read(image, boxes);

  std::vector<Box> retries;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const bool suspect = page.upside_down[i] > sure_angle && boxes[i].elongated();
    if (suspect || readings[i].score < sure_score) add_alternatives(boxes[i], page.along, retries);
    owners.resize(retries.size(), i);
  }
  const std::vector<Reading> second = recognizer.read(image, retries);
  for (std::size_t k = 0; k < retries.size(); ++k) {
    const std::size_t i = owners[k];
    // A 6 is a good 9 upside down: a short line needs a clear reason to leave the page's direction.
    const bool is_short = !retries[k].elongated() && dot(retries[k].along, page.along) < 0.5F;
    if (second[k].score > readings[i].score + (is_short ? 0.3F : 0.02F)) {
      readings[i] = second[k];
      boxes[i] = retries[k];
    }
  }

  std::vector<Found> found;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    boxes[i].score = readings[i].score;
    if (!is_text(readings[i], boxes[i])) continue;
    found.push_back({boxes[i], std::move(readings[i].text), std::move(readings[i].words)});
  }
  return found;
}

}  // namespace

Page::Page(std::vector<Box> found)
    : along(main_axis(found)), boxes(std::move(found)), upside_down(boxes.size(), 0.5F) {
  for (Box& box : boxes) {
    box = box.facing(along);
    if (box.quarter_turned().elongated()) box = box.quarter_turned();
  }
}

void Page::reverse() {
  along = along * -1;
  for (Box& box : boxes) box = box.reversed();
  for (float& chance : upside_down) chance = 1 - chance;
}

void classify(Page& page, const Image& image, const Classifier& classifier) {
  constexpr float even = 0.6F;  // most pages are upright
  page.upside_down = classifier.upside_down(image, page.boxes);
  float votes = 0;
  for (std::size_t i = 0; i < page.boxes.size(); ++i) {
    const Box& box = page.boxes[i];
    if (box.elongated()) votes += (page.upside_down[i] - even) * dot(box.along, page.along);
  }
  if (votes > 0) page.reverse();
}

std::vector<Found> read_lines(Page& page, const Image& image, const Recognizer& recognizer) {
  std::vector<Found> found = best_readings(page, image, recognizer);
  float agreement = 0;
  for (const Found& line : found) agreement += dot(line.box.along, page.along) * line.box.length;
  if (agreement >= -1) return found;
  // Lines that passed as they were, such as "1661", have to turn with the page.
  page.reverse();
  return best_readings(page, image, recognizer);
}

}  // namespace shoal::ocr
