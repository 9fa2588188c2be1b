#pragma once

#include <shoal/image.h>

#include "graph/compiled.h"
#include "ocr/model_folder.h"

namespace shoal::ocr {

/// Whole pixels, up to but not including `right` and `bottom`.
struct Region {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] bool empty() const { return left >= right || top >= bottom; }
};

/// For each pixel, how surely it is in the core of a line of text, from 0 to 255.
struct ProbabilityMap {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> values;
};

/// Runs the detection network on an image of any size. Tiles overlap, and their maps are joined
/// before anything looks for lines, so a line that crosses a seam is found once and whole.
class TextMapper {
 public:
  explicit TextMapper(const ImageNetwork& network);

  /// The map is zero outside `region`.
  [[nodiscard]] ProbabilityMap map(const Image& image, Region region) const;

 private:
  CompiledFunction network_;
};

}  // namespace shoal::ocr
