#include "ocr/recognize/recognizer.h"

#include <shoal/device.h>
#include <shoal/ops.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "ocr/found.h"
#include "ocr/pixel_batch.h"
#include "ocr/recognize/ctc.h"
#include "ocr/text/bidi.h"
#include "runtime/parallel.h"

namespace shoal::ocr {
namespace {

// Widths are in pixels of the straightened line. Few distinct ones mean few plans.
constexpr int width_step = 64;
constexpr int most_width = 1536;  // a longer line is read in windows that overlap
constexpr int shared_width = 192;
constexpr int most_batch_width = 8192;
constexpr int careful_width = 192;  // with less padding, a lone 7 was read as L

// The network's time goes by the width. Prose was read as well at three quarters of its width, but
// the short lines of receipts lost a hundredth of their words.
constexpr float squeezed_share = 0.75F;
constexpr float least_squeezed_width = 512;

/// A line, or a part of a long one.
struct Window {
  Box box;
  int width = 0;
  int least_padded = 0;
  std::vector<Step> steps = {};

  [[nodiscard]] int padded_width() const {
    const int step = width <= 4 * width_step ? width_step / 2 : width_step;
    return std::max({round_up(width, step), least_padded, width_step});
  }
};

std::vector<Window> windows_of(Box box, int height, bool squeeze) {
  // In a crop that fits tightly, PP-OCRv4 loses spaces and final full stops.
  box.length += 0.3F * box.height;
  box.height *= 1.15F;
  const float natural = std::max(float(height) * box.length / box.height, 1.0F);
  const float narrowest =
      squeeze ? std::max(natural * squeezed_share, least_squeezed_width) : natural;
  const int width =
      std::min(int(std::ceil(natural)), round_up(int(std::ceil(narrowest)), width_step));
  if (width <= most_width) return {{box, width, squeeze ? 0 : careful_width}};
  const int count = (width - shared_width - 1) / (most_width - shared_width) + 1;
  const int stride = round_up((width - shared_width - 1) / count + 1, width_step);
  const float pixel = box.length / float(width);
  std::vector<Window> windows;
  for (int left = 0; left + shared_width < width; left += stride) {
    Window& window = windows.emplace_back(box, std::min(stride + shared_width, width - left));
    window.box.length = float(window.width) * pixel;
    window.box.centre =
        box.centre + box.along * (float(left) * pixel + (window.box.length - box.length) / 2);
  }
  return windows;
}

/// Whether a line was squeezed or left unpadded, and came out doubtful, or so dense that letters
/// may have lacked a step of their own.
bool needs_full_width(const Box& box, const Reading& reading, int height) {
  const auto total_width = [&](bool squeeze) {
    int total = shared_width;
    for (const Window& window : windows_of(box, height, squeeze))
      total += window.padded_width() - shared_width;
    return total;
  };
  constexpr float least_pixels_per_character = 11.5F;  // a step has 8
  const int width = total_width(true);
  return width < total_width(false) && reading.characters > 0 &&
         (reading.score < 0.96F ||
          float(width) < least_pixels_per_character * float(reading.characters));
}

/// [lines, steps, 3], with the fields of a `Step`: 12 bytes to read back, not the 75 KB of every
/// class.
Array summarise(const Array& probabilities, const RecognizerModel& model) {
  const std::int64_t entries = std::ssize(model.dictionary);
  const std::int64_t classes = probabilities.shape(2);
  if (classes != entries + 1 && classes != entries + 2) {
    fail("{} has {} classes, so its dictionary should have {} entries, not {}",
         model.network.file.string(), classes, classes - 2, entries);
  }
  const Array last = slice(probabilities, 2, -1, {});
  // `argmax` counts in 64-bit integers, which took a twelfth of the whole job's time on a CPU.
  std::vector<float> indices(classes);
  std::iota(indices.begin(), indices.end(), 0.0F);
  const Array highest = max(probabilities, Axes{2}, true);
  const Array at_highest =
      astype(greater_equal(probabilities, highest), DType::f32) * Array(indices, {classes});
  return concatenate(
      {max(at_highest, Axes{2}, true), highest, classes == entries + 2 ? last : last * 0}, 2);
}

void take_steps(const Array& summary, std::span<Window* const> windows) {
  const float* field = summary.values<float>().data();
  for (Window* window : windows) {
    for (std::int64_t i = 0; i < summary.shape(1); ++i, field += 3) {
      window->steps.push_back({static_cast<int>(field[0]), field[1], field[2]});
    }
  }
}

std::vector<Step> joined_steps(std::span<const Window> windows) {
  std::vector<Step> steps = windows.front().steps;
  const std::size_t shared = steps.size() * shared_width / windows.front().padded_width();
  for (const Window& window : windows.subspan(1)) append_window(steps, window.steps, shared);
  return steps;
}

Reading read_line(const Box& box, std::span<const Window> windows, const RecognizerModel& model) {
  Reading reading = decode(joined_steps(windows), model.dictionary);
  const Window& first = windows.front();
  const float step = first.box.length / float(first.width) * float(first.padded_width()) /
                     float(first.steps.size());
  const float start = dot(first.box.centre - box.centre, box.along) - first.box.length / 2;
  const auto in_pixels = [&](float steps) {
    return std::clamp(start + steps * step, -box.length / 2, box.length / 2);
  };
  for (WordSpan& word : reading.words) {
    word.place = {in_pixels(word.place.low), in_pixels(word.place.high)};
  }
  reading.words = in_logical_order(std::move(reading.words));
  reading.text = joined(reading.words);
  return reading;
}

}  // namespace

Recognizer::Recognizer(RecognizerModel model)
    : model_(std::move(model)), network_([this](const std::vector<Array>& inputs) {
        return std::vector{summarise(model_.network.run(inputs[0], 3), model_)};
      }) {}

std::vector<Reading> Recognizer::read(const Image& image, std::span<const Box> boxes) const {
  const auto read_all = [&](std::span<const Box> chosen, bool squeeze) {
    constexpr std::size_t group = 256;  // bounds the crops that wait for a GPU
    std::vector<Reading> readings;
    for (std::size_t first = 0; first < chosen.size(); first += group) {
      read_group(image, chosen.subspan(first, std::min(group, chosen.size() - first)), squeeze,
                 readings);
    }
    return readings;
  };
  std::vector<Reading> readings = read_all(boxes, true);
  std::vector<Box> again;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (!needs_full_width(boxes[i], readings[i], model_.height)) continue;
    again.push_back(boxes[i]);
    owners.push_back(i);
  }
  std::vector<Reading> second = read_all(again, false);
  for (std::size_t k = 0; k < again.size(); ++k) readings[owners[k]] = std::move(second[k]);
  return readings;
}

void Recognizer::read_group(const Image& image, std::span<const Box> boxes, bool squeeze,
                            std::vector<Reading>& readings) const {
  std::vector<std::vector<Window>> lines;
  for (const Box& box : boxes) lines.push_back(windows_of(box, model_.height, squeeze));
  std::map<int, std::vector<Window*>> by_width;
  for (std::vector<Window>& line : lines) {
    for (Window& window : line) by_width[window.padded_width()].push_back(&window);
  }

  // The largest array holds every class's probability for each step of 8 pixels.
  const std::int64_t bytes_per_step = 4 * (std::ssize(model_.dictionary) + 2);
  // A few threads gain nothing from a larger batch, which only takes memory.
  const int useful_width = current_device().info().id == "cpu" ? 512 * thread_count() : INT_MAX;
  const auto batch_width = std::min<std::int64_t>(
      {most_batch_width, useful_width, array_byte_limit / bytes_per_step * 8});
  std::vector<std::pair<Array, std::span<Window* const>>> started;
  for (const auto& [width, windows] : by_width) {
    const std::size_t most = std::max<std::int64_t>(batch_width / width, 1);
    for (std::span<Window* const> rest = windows; !rest.empty();) {
      const auto count = static_cast<int>(std::bit_floor(std::min(rest.size(), most)));
      PixelBatch batch(count, width, model_.height);
      parallel_for(count, [&](auto i) { batch.crop(i, image, rest[i]->box, rest[i]->width); });
      started.emplace_back(network_({batch.array()}).front(), rest.first(count));
      rest = rest.subspan(count);
    }
  }
  for (const auto& [summary, windows] : started) take_steps(summary, windows);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    readings.push_back(read_line(boxes[i], lines[i], model_));
  }
}

}  // namespace shoal::ocr
