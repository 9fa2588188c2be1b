#pragma once

#include <shoal/image.h>

#include "graph/compiled.h"
#include "graph/plan_cache.h"
#include "ocr/model_folder.h"

namespace shoal::ocr {

/// Whole pixels, up to but not including `right` and `bottom`.
struct Region {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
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

  /// The map is zero outside `regions`.
  [[nodiscard]] ProbabilityMap map(const Image& image, std::span<const Region> regions) const;

 private:
  void fill(ProbabilityMap& map, const Image& image, Region region) const;

  [[nodiscard]] Array run(const Array& tile) const;

  ArrayFunction network_;
  /// Tiles come in hundreds of shapes, and a `CompiledFunction` would keep the plans of 64.
  mutable PlanCache<Shape, std::shared_ptr<CompiledFunction>> plans_{8};
};

}  // namespace shoal::ocr
