#pragma once

#include "ocr/detect/probability_map.h"
#include "ocr/geometry.h"

namespace shoal::ocr {

/// Finds lines of text of any size. The network sees only a range of sizes well, so a large image
/// is searched scaled down, then closer wherever something is left to explain.
class Detector {
 public:
  explicit Detector(DetectorModel model) : model_(std::move(model)), mapper_(model_.network) {}

  /// A box may be read in either direction along its axis. One that is nearly square takes the
  /// axis of the others.
  [[nodiscard]] std::vector<Box> find(const Image& image) const;

 private:
  /// Searches the image at one scale, but for what `known` explains.
  [[nodiscard]] std::vector<Box> search(const Image& image, float scale,
                                        std::optional<std::span<const Box>> known) const;

  DetectorModel model_;
  TextMapper mapper_;
};

}  // namespace shoal::ocr
