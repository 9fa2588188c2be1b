#pragma once

// What a folder of PP-OCR networks holds, and the settings that go with them. The defaults are
// RapidOCR's, and PaddlePaddle's inference.yml overrides them.

#include <shoal/onnx.h>

#include <array>

#include "hub/hub.h"

namespace shoal::ocr {

/// A network that takes (pixel / 255 - mean) / deviation, in its own order of channels.
struct ImageNetwork {
  std::filesystem::path file;
  onnx::Model model;
  bool blue_first = true;
  std::array<float, 3> mean{0.5F, 0.5F, 0.5F};
  std::array<float, 3> deviation{0.5F, 0.5F, 0.5F};

  /// The output for u8 RGB `pixels` of shape [images, height, width, 3]. It must have `rank` axes.
  [[nodiscard]] Array run(const Array& pixels, int rank) const;
};

struct DetectorModel {
  ImageNetwork network;
  float pixel_threshold = 0.3F;
  float box_threshold = 0.5F;
  float growth = 1.6F;
};

struct ClassifierModel {
  ImageNetwork network;
  int width = 192;
  int height = 48;
  bool stretches = false;  ///< it takes a whole line, whatever its shape
};

struct RecognizerModel {
  ImageNetwork network;
  std::vector<std::string> dictionary = {};
  int height = 48;
};

struct ModelFolder {
  DetectorModel detector;
  std::optional<ClassifierModel> classifier;
  std::optional<RecognizerModel> recognizer;
};

ModelFolder load_model_folder(const std::filesystem::path& folder, Precision precision);

/// A `hub::Check` for such a folder.
void check_download(const hub::Offers& files);

}  // namespace shoal::ocr
