#include "ocr/recognize/recognizer.h"

#include <shoal/ops.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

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
constexpr int least_width = 320;
constexpr int most_width = 1536;  // a longer line is read in windows that overlap
constexpr int shared_width = 192;
constexpr int most_batch_width = 8192;

/// A line, or a part of a long one.
struct Window {
  Box box;
  int width = 0;
  std::vector<Step> steps = {};

  [[nodiscard]] int padded_width() const {
    return std::max(round_up(width, width_step), least_width);
  }
};

std::vector<Window> windows_of(Box box, int height) {
  // In a crop that fits tightly, PP-OCRv4 loses spaces and final full stops.
  box.length += 0.3F * box.height;
  box.height *= 1.15F;
  const int width = std::max(1, int(std::ceil(float(height) * box.length / box.height)));
  if (width <= most_width) return {{box, width}};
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
  return concatenate({astype(argmax(probabilities, 2, true), DType::f32),
                      max(probabilities, Axes{2}, true), classes == entries + 2 ? last : last * 0},
                     2);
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
  constexpr std::size_t group = 256;  // bounds the crops that wait for a GPU
  std::vector<Reading> readings;
  for (std::size_t first = 0; first < boxes.size(); first += group) {
    read_group(image, boxes.subspan(first, std::min(group, boxes.size() - first)), readings);
  }
  return readings;
}

void Recognizer::read_group(const Image& image, std::span<const Box> boxes,
                            std::vector<Reading>& readings) const {
  std::vector<std::vector<Window>> lines;
  for (const Box& box : boxes) lines.push_back(windows_of(box, model_.height));
  std::map<int, std::vector<Window*>> by_width;
  for (std::vector<Window>& line : lines) {
    for (Window& window : line) by_width[window.padded_width()].push_back(&window);
  }

  // The largest array holds every class's probability for each step of 8 pixels.
  const std::int64_t bytes_per_step = 4 * (std::ssize(model_.dictionary) + 2);
  const std::int64_t batch_width =
      std::min<std::int64_t>(most_batch_width, array_byte_limit / bytes_per_step * 8);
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
