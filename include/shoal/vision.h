#pragma once

// Functions of images, which are [batch, channels, height, width] unless stated. A pixel's centre
// has whole coordinates, from 0. Integers are interpolated as f32, and rounded back.

#include <shoal/ops.h>

#pragma GCC visibility push(default)
namespace shoal::vision {

/// `cubic` is Keys' filter with a = -0.75, as in PyTorch and OpenCV.
enum class Filter : std::uint8_t { nearest, linear, cubic };

/// What coincides in an image and its resized form: the outer edges, the centres of the corner
/// pixels, or only the centres of the first pixels.
enum class Align : std::uint8_t { edges, corners, first };

struct ResizeOptions {
  Filter filter = Filter::linear;
  Align align = Align::edges;
  /// Widens the filter when shrinking, so that every pixel counts.
  bool antialias = false;
};

/// `size` has the new lengths of the last axes.
Array resize(const Array& x, const Shape& size, const ResizeOptions& options = {});

struct Sampling {
  Filter filter = Filter::linear;
  /// How the image goes on past its border.
  PadMode border = PadMode::constant;
  double fill = 0;
};

/// The values of [batch, channels, spatial...] at `coordinates`: an array [batch, points...] for
/// each spatial axis, all broadcast together. The result is [batch, channels, points...].
Array map_coordinates(const Array& x, const std::vector<Array>& coordinates,
                      const Sampling& sampling = {});

/// A projective warp. `matrix`, [3, 3] or [batch, 3, 3], takes the (x, y, 1) of each pixel of the
/// result to its source. `size` is the result's height and width; by default, the image's.
Array warp(const Array& x, const Array& matrix, const Shape& size = {},
           const Sampling& sampling = {});

/// Anticlockwise, about the point (x, y), which by default is the middle.
Array rotate(const Array& x, double radians, const Sampling& sampling = {},
             std::optional<std::pair<double, double>> centre = {});

/// A crop of `size` for each of `boxes`, [count, 4], from the image that `images` names for it. A
/// box is (y1, x1, y2, x2), where 0 and 1 are the centres of the first and last pixels. What lies
/// beyond those is `fill`.
Array crop_and_resize(const Array& x, const Array& boxes, const Array& images, const Shape& size,
                      Filter filter = Filter::linear, double fill = 0);

/// Morphological dilation: each window's largest sum of a pixel and its element of `filter`, which
/// is [channels, kernel...].
Array dilate(const Array& x, const Array& filter, const Window& window = {});

/// From [batch, block * block * channels, height, width] to `block` times the height and width, and
/// back.
Array depth_to_space(const Array& x, std::int64_t block);
Array space_to_depth(const Array& x, std::int64_t block);

/// Each position within a block, which has a length for each spatial axis, becomes a batch of its
/// own; and back. The image is first padded with zeros, or in the end cropped, by `before` and
/// `after`.
Array space_to_batch(const Array& x, const Shape& block, const Shape& before = {},
                     const Shape& after = {});
Array batch_to_space(const Array& x, const Shape& block, const Shape& before = {},
                     const Shape& after = {});

struct SuppressionOptions {
  std::optional<std::int64_t> most = {};
  /// A box is dropped if its intersection over union with a chosen one is more than this.
  double overlap = 0.5;
  /// Only scores above this count.
  std::optional<double> least_score = {};
  /// If positive, a smaller overlap lowers a score by `exp(-overlap^2 / (2 sigma))`: Soft-NMS.
  double sigma = 0;
};

/// The positions of the chosen boxes, best first, and their scores. A box is two opposite corners.
/// The result's length depends on the values, so this waits for them and chooses on the host.
std::pair<Array, Array> non_max_suppression(const Array& boxes, const Array& scores,
                                            const SuppressionOptions& options = {});

}  // namespace shoal::vision
#pragma GCC visibility pop
