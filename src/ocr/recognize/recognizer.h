#pragma once

#include "graph/compiled.h"
#include "ocr/geometry.h"
#include "ocr/model_folder.h"

namespace shoal::ocr {

struct Reading {
  std::string text = {};
  int characters = 0;
  float score = 0;                   ///< the mean probability of the characters
  std::vector<WordSpan> words = {};  ///< placed in pixels from the middle of the box
};

/// Reads the text in boxes of any length. What one box gives does not depend on the others.
class Recognizer {
 public:
  explicit Recognizer(RecognizerModel model);

  [[nodiscard]] std::vector<Reading> read(const Image& image, std::span<const Box> boxes) const;

 private:
  void read_group(const Image& image, std::span<const Box> boxes, bool squeeze,
                  std::vector<Reading>& readings) const;

  RecognizerModel model_;
  CompiledFunction network_;
};

}  // namespace shoal::ocr
