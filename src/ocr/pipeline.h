#pragma once

#include "ocr/detect/detector.h"
#include "ocr/layout/direction.h"

namespace shoal::ocr {

/// Throws unless the pixels fill the image's size.
void check_image(const Image& image);

/// A reader's networks, and the steps from an image to its lines.
class Pipeline {
 public:
  Pipeline(std::filesystem::path folder, ModelFolder models);

  static const Pipeline& of(const Reader& reader) { return *reader.pipeline_; }

  [[nodiscard]] std::vector<Line> detect(const Image& image) const;

  /// The `known` lines are not read again. Notices call the image `name`.
  [[nodiscard]] std::vector<Line> read(const Image& image, std::vector<Found> known,
                                       std::string_view name) const;

 private:
  [[nodiscard]] Page find_page(const Image& image, std::span<const Found> known) const;

  std::filesystem::path folder_;
  Detector detector_;
  std::optional<Classifier> classifier_;
  std::optional<Recognizer> recognizer_;
  std::string scripts_;
};

}  // namespace shoal::ocr
