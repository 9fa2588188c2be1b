#include "ocr/recognize/classifier.h"

#include <shoal/ops.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "ocr/pixel_batch.h"
#include "runtime/parallel.h"

namespace shoal::ocr {

Classifier::Classifier(const ClassifierModel& model)
    : width_(model.width),
      height_(model.height),
      stretches_(model.stretches),
      network_([network = model.network](const std::vector<Array>& inputs) {
        const Array classes = network.run(inputs[0], 2);
        if (classes.shape(1) != 2) {
          fail("{} gives {} angles, not 0 and 180 degrees", network.file.string(),
               classes.shape(1));
        }
        return std::vector{classes};
      }) {}

std::vector<float> Classifier::upside_down(const Image& image, std::span<const Box> boxes) const {
  constexpr std::size_t most_boxes = 32;
  constexpr float longest = 4;  // in heights: squeezing a whole line in makes it err far more
  std::vector<Array> results;
  while (!boxes.empty()) {
    const auto count = static_cast<int>(std::bit_floor(std::min(boxes.size(), most_boxes)));
    PixelBatch batch(count, width_, height_);
    parallel_for(count, [&](std::int64_t i) {
      if (stretches_) return batch.crop(i, image, boxes[i], width_);
      Box middle = boxes[i];
      middle.length = std::min(middle.length, longest * middle.height);
      const auto width = static_cast<int>(float(height_) * middle.length / middle.height);
      batch.crop(i, image, middle, std::clamp(width, 1, width_));
    });
    results.push_back(network_({batch.array()}).front());
    boxes = boxes.subspan(count);
  }
  std::vector<float> chances;
  for (const Array& result : results) {
    const std::span<const float> pairs = result.values<float>();
    for (std::size_t i = 1; i < pairs.size(); i += 2) chances.push_back(pairs[i]);
  }
  return chances;
}

}  // namespace shoal::ocr
