#include "ocr/layout/direction.h"

#include <algorithm>
#include <cmath>

#include "image/resample.h"
#include "ocr/ink.h"
#include "text/utf8.h"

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
  if (crosswise && box.length < 5 * box.height) boxes.push_back(box.facing(along));  // a lone 1
}

/// On its side, an I is a perfect dash or the Chinese for one, and a dash is a good 1.
bool is_turned_stroke(const Reading& reading, const Box& box, const Page& page) {
  return reading.characters == 1 && std::abs(dot(box.along, page.along)) < 0.5F &&
         std::string_view("一二三-_—–1Il|").find(reading.text) != std::string_view::npos;
}

/// The recogniser takes plain bars for almost anything, so their shape decides.
void read_bars(const Image& image, const Box& box, Reading& reading) {
  if (box.length > 1.5F * box.height || reading.characters > 3) return;
  if (reading.score > 0.97F && reading.text.find_first_not_of("1I") == std::string::npos) return;
  const int bars = count_bars(image, box);
  if (bars < 1 || bars > 3 || reading.characters > bars + 1) return;
  constexpr float score = 0.9F;
  const std::string text(bars, 'I');
  reading = {text, bars, score, {{text, score, {-box.length / 2, box.length / 2}}}};
}

std::vector<Found> best_readings(const Page& page, const Image& image,
                                 const Recognizer& recognizer) {
  std::vector<Box> boxes = page.boxes;
  std::vector<Reading> readings = recognizer.read(image, boxes);

  for (std::size_t i = 0; i < boxes.size(); ++i) read_bars(image, boxes[i], readings[i]);

  std::vector<Box> retries;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const bool suspect = page.upside_down[i] > sure_angle && boxes[i].elongated();
    const bool upright = page.upside_down[i] < 1 - sure_angle && boxes[i].elongated();
    if (suspect || readings[i].score < (upright ? least_score : sure_score) ||
        is_turned_stroke(readings[i], boxes[i], page)) {
      add_alternatives(boxes[i], page.along, retries);
    }
    owners.resize(retries.size(), i);
  }
  const std::vector<Reading> second = recognizer.read(image, retries);
  for (std::size_t k = 0; k < retries.size(); ++k) {
    const std::size_t i = owners[k];
    // A 6 is a good 9 upside down: a short line needs a clear reason to leave the page's direction.
    const bool is_short = !retries[k].elongated() && dot(retries[k].along, page.along) < 0.5F;
    const auto merit = [&](const Reading& reading, const Box& box) {
      return is_turned_stroke(reading, box, page) ? 0 : reading.score;
    };
    if (merit(second[k], retries[k]) > merit(readings[i], boxes[i]) + (is_short ? 0.3F : 0.02F)) {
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
  std::vector<float> heights;
  for (Box& box : boxes) {
    box = box.facing(along);
    if (box.elongated()) heights.push_back(box.height);
  }
  // A box that is no taller than the lines around it holds a narrow letter, not a turned line.
  const float tallest_letter = heights.empty() ? 0 : 1.6F * median(heights);
  for (Box& box : boxes) {
    if (box.quarter_turned().elongated() && box.height > tallest_letter) box = box.quarter_turned();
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
  const auto is_word = [](const Found& line) { return to_utf32(line.text).size() > 1; };
  if (std::abs(page.along.x) < 0.5F && std::ranges::none_of(found, is_word)) {
    // Lone characters do not show which way a page lies, and most pages are upright.
    page.along = {1, 0};
    for (Box& box : page.boxes) box = box.facing(page.along);
    found = best_readings(page, image, recognizer);
  }
  float agreement = 0;
  for (const Found& line : found) agreement += dot(line.box.along, page.along) * line.box.length;
  if (agreement >= -1) return found;
  // Lines that passed as they were, such as "1661", have to turn with the page.
  page.reverse();
  return best_readings(page, image, recognizer);
}

Found read_alone(const Box& box, const Image& image, const Recognizer& recognizer) {
  constexpr int height = 32;
  constexpr int margin = 16;
  const float pixel = box.height / height;
  const int width = std::max(static_cast<int>(std::ceil(box.length / pixel)), 1);
  Box around = box;
  around.length += box.height / 2;
  around.height *= 1.3F;
  Image alone{width + 2 * margin, height + 2 * margin, {}};
  const std::size_t stride = std::size_t{3} * alone.width;
  alone.pixels.assign(stride * alone.height, InkProbe(image, around).paper());
  const Point origin = box.corners()[0];
  const Point right = box.along * (box.length / float(width));
  const Point down = box.down() * pixel;
  image::warp(image, {origin.x, right.x, down.x, origin.y, right.y, down.y},
              {&alone.pixels[margin * (stride + 3)], width, height, stride});

  const Box middle{Point{float(alone.width), float(alone.height)} * 0.5F,
                   {1, 0},
                   float(width) + 0.4F * height,
                   1.4F * height};
  Reading reading = std::move(recognizer.read(alone, {&middle, 1}).front());
  read_bars(alone, middle, reading);
  Found found{
      box, reading.text, {{reading.text, reading.score, {-box.length / 2, box.length / 2}}}};
  found.box.score = reading.score;
  return found;
}

int unread_lines(const Page& page, std::span<const Found> found) {
  constexpr float sure_box = 0.8F;  // the detector is less sure of what it sees in pictures
  int unread = 0;
  float unread_length = 0;
  float total_length = 0;
  for (const Box& box : page.boxes) {
    if (!box.elongated() || box.score < sure_box) continue;
    const auto line = std::ranges::find_if(found, [&](const Found& other) {
      return other.box.centre.x == box.centre.x && other.box.centre.y == box.centre.y;
    });
    total_length += box.length;
    // The recogniser passes over letters that it does not know, and may be sure of the rest.
    if (line != found.end() && line->box.score >= 0.88F &&
        box.length < 2.5F * box.height * float(to_utf32(line->text).size())) {
      continue;
    }
    ++unread;
    unread_length += box.length;
  }
  return unread_length > 0.25F * total_length ? unread : 0;
}

}  // namespace shoal::ocr
