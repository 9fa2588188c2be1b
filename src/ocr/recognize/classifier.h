#pragma once

#include "graph/compiled.h"
#include "ocr/geometry.h"
#include "ocr/model_folder.h"

namespace shoal::ocr {

/// Tells upright text from text that is upside down.
class Classifier {
 public:
  explicit Classifier(const ClassifierModel& model);

  /// For each box, the probability that it should be read in the other direction.
  [[nodiscard]] std::vector<float> upside_down(const Image& image,
                                               std::span<const Box> boxes) const;

 private:
  int width_;
  int height_;
  bool stretches_;
  CompiledFunction network_;
};

}  // namespace shoal::ocr
