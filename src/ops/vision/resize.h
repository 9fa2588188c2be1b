#pragma once

// Resizing in all the forms that ONNX has. Each axis is resampled in turn, by `take` with tables
// made on the host.

#include <shoal/vision.h>

namespace shoal::vision {

enum class Rounding : std::uint8_t { half_down, half_up, down, up, by_direction };
enum class Mapping : std::uint8_t {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  align_corners,
  asymmetric,
  tf_half_pixel,
  crop,
};

/// How one axis changes.
struct Stretch {
  int axis;
  std::int64_t from;
  std::int64_t to = 0;
  double scale = 1;
  double crop_start = 0;
  double crop_end = 1;
};

struct Resampling {
  Filter filter = Filter::nearest;
  Mapping mapping = Mapping::asymmetric;
  Rounding rounding = Rounding::by_direction;
  double cubic_a = -0.75;
  double outside_value = 0;
  bool exclude_outside = false;
  bool antialias = false;
};

/// Checks `length` and truncates it.
void set_length(Stretch& stretch, double length);

Array resample(const Array& x, std::vector<Stretch> stretches, const Resampling& resampling);

}  // namespace shoal::vision
