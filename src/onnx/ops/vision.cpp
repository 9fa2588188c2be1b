// Operators of detection and warping models.

#include <shoal/indexing.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "ops/vision/sampling.h"
#include "ops/vision/suppression.h"

namespace shoal::onnx {
namespace {

using vision::Filter;

Kernel build_grid_sample(Node& node) {
  constexpr std::array filters{Filter::linear, Filter::nearest, Filter::cubic, Filter::linear,
                               Filter::cubic};
  const bool corners = node.flag("align_corners");
  const std::array borders{PadMode::constant, PadMode::edge,
                           corners ? PadMode::reflect : PadMode::symmetric};
  const vision::Sampling sampling{
      filters.at(node.choice<int>("mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"})),
      borders.at(node.choice<int>("padding_mode", {"zeros", "border", "reflection"}))};
  return [=](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array grid = at_least_f32(in[1]);
    if (x.ndim() < 3 || grid.ndim() != x.ndim() || grid.shape(-1) != x.ndim() - 2) {
      fail("the grid {} does not fit {}", to_string(grid.shape()), to_string(x.shape()));
    }
    std::vector<Array> coordinates = unstack(flip(grid, Axes{-1}), -1);
    for (int axis = 2; Array & each : coordinates) {
      const std::int64_t length = x.shape(axis++);
      each = corners ? (each + 1) * 0.5 * (length - 1) : ((each + 1) * length - 1) * 0.5;
    }
    return {vision::map_coordinates(x, coordinates, sampling)};
  };
}

Kernel build_affine_grid(Node& node) {
  return [corners = node.flag("align_corners")](const Inputs& in) -> Outputs {
    const Array like = zeros(in[1].to_vector<std::int64_t>());
    const int axes = like.ndim() - 2;
    if (axes < 1 || in[0].shape() != Shape{like.shape(0), axes, axes + 1}) {
      fail("'theta' {} does not fit the size {}", to_string(in[0].shape()),
           to_string(like.shape()));
    }
    Shape spread(axes + 1, 1);
    spread[0] = like.shape(0);
    const std::vector<Array> columns =
        unstack(reshape(at_least_f32(in[0]), joined(spread, {axes, axes + 1})), -1);
    Array grid = columns.back();
    for (int axis = 0; axis < axes; ++axis) {
      const std::int64_t length = like.shape(axis + 2);
      const double end = corners ? 1 : 1 - 1 / static_cast<double>(length);
      grid = grid + columns[axes - 1 - axis] *
                        along_axis(linspace(-end, end, length, grid.dtype()), axis + 1, axes + 2);
    }
    return {astype(grid, in[0].dtype())};
  };
}

void require_regions(const Array& x, const Array& regions, std::int64_t width) {
  if (x.ndim() != 4 || regions.ndim() != 2 || regions.shape(1) != width) {
    fail("the regions {} do not fit {}", to_string(regions.shape()), to_string(x.shape()));
  }
}

class RoiAlign {
 public:
  explicit RoiAlign(Node& node)
      : largest_(node.choice<bool>("mode", {"avg", "max"})),
        shifted_(node.has("coordinate_transformation_mode")
                     ? !node.choice<bool>("coordinate_transformation_mode",
                                          {"half_pixel", "output_half_pixel"})
                     : node.opset() >= 16),
        bins_{bounded("output_height", node.integer("output_height", 1), 1),
              bounded("output_width", node.integer("output_width", 1), 1)},
        ratio_(bounded("sampling_ratio", node.integer("sampling_ratio", 0), 0)),
        scale_(node.real("spatial_scale", 1)) {}

  /// Regions with the same number of samples are done together, a bounded number at a time.
  Outputs operator()(const Inputs& in) const {
    constexpr std::int64_t most_samples = 1 << 23;
    require_regions(in[0], in[1], 4);
    // Channels-last once, for all the samples.
    const Array pixels = move_axis(at_least_f32(in[0]), 1, -1);
    const Array x = move_axis(reshape(reshape(pixels, {pixels.size()}), pixels.shape()), -1, 1);
    const Array corners =
        flip(reshape(at_least_f32(in[1]), {in[1].shape(0), 2, 2}), Axes{2}) * scale_ -
        (shifted_ ? 0.5 : 0);
    const std::vector<Array> ends = unstack(corners, 1);
    const Array extent = shifted_ ? ends[1] - ends[0] : maximum(ends[1] - ends[0], 1);
    const Array bin = extent / astype(constant_vector(bins_), extent.dtype());

    std::vector<Array> parts{zeros(joined({0, x.shape(1)}, bins_), x.dtype())};
    Shape place_of(bin.shape(0));
    std::int64_t done = 0;
    for (const auto& [samples, regions] : by_samples(bin)) {
      const std::int64_t each = element_count(joined(joined({x.shape(1)}, bins_), samples));
      const std::int64_t step = ceil_div(most_samples, std::max<std::int64_t>(each, 1));
      for (std::int64_t first = 0; first < std::ssize(regions); first += step) {
        const Array chosen = slice(constant_vector(regions), 0, first, first + step);
        parts.push_back(pooled(x, take(in[2], chosen, 0), take(ends[0], chosen, 0),
                               take(bin, chosen, 0), samples));
      }
      for (const std::int64_t region : regions) place_of[region] = done++;
    }
    const Array all = concatenate(parts);
    return {astype(ratio_ > 0 ? all : take(all, constant_vector(place_of), 0), in[0].dtype())};
  }

 private:
  /// Without a ratio, a bin has a sample for each pixel, so this waits for the sizes.
  [[nodiscard]] std::map<Shape, Shape> by_samples(const Array& bin) const {
    const Shape counts = ratio_ > 0 ? Shape(bin.size(), ratio_)
                                    : constant(relu(ceil(bin))).to_vector<std::int64_t>();
    std::map<Shape, Shape> regions;
    for (std::int64_t at = 0; at < bin.shape(0); ++at)
      regions[{counts[2 * at], counts[2 * at + 1]}].push_back(at);
    return regions;
  }

  /// The samples lie as [region, bin y, bin x, sample y, sample x].
  [[nodiscard]] Array pooled(const Array& x, const Array& images, const Array& start,
                             const Array& bin, const Shape& samples) const {
    if (element_count(samples) == 0)
      return zeros(joined({images.size(), x.shape(1)}, bins_), x.dtype());
    const Array grid = zeros(joined(joined({1}, bins_), samples));
    std::vector<Array> places;
    Array inside = true;
    for (const int axis : {0, 1}) {
      const auto own = [&](const Array& pairs) { return along_axis(nth(pairs, 1, axis), 0, 5); };
      const Array place = own(start) + positions(grid, axis + 1, x.dtype()) * own(bin) +
                          (positions(grid, axis + 3, x.dtype()) + 0.5) * own(bin) / samples[axis];
      inside = logical_and(inside, equal(place, clip(place, -1, x.shape(axis + 2))));
      places.push_back(clip(place, 0, x.shape(axis + 2) - 1));
    }
    const Array values =
        largest_ ? largest_corner(x, images, places)
                 : vision::sample_images(x, images, places, {Filter::linear, PadMode::edge});
    return (largest_ ? max : mean)(where(expand_dims(inside, {1}), values, 0), Axes{4, 5}, false);
  }

  /// ONNX takes the largest of a sample's four weighted pixels, rather than their sum.
  static Array largest_corner(const Array& x, const Array& images,
                              const std::vector<Array>& places) {
    std::vector<Array> terms;
    for (const int corner : {0, 1, 2, 3}) {
      const Array row = floor(places[0]) + corner / 2;
      const Array column = floor(places[1]) + corner % 2;
      const Array weight = (1 - abs(row - places[0])) * (1 - abs(column - places[1]));
      terms.push_back(
          vision::sample_images(x, images, {row, column}, {Filter::nearest, PadMode::edge}) *
          expand_dims(weight, {1}));
    }
    return maximum(maximum(terms[0], terms[1]), maximum(terms[2], terms[3]));
  }

  bool largest_;
  bool shifted_;
  Shape bins_;
  std::int64_t ratio_;
  double scale_;
};

Kernel build_roi_align(Node& node) { return RoiAlign(node); }

/// The maximum of each of `count` bins from `first` to `last`, in f32 as ONNX Runtime divides them.
Array max_of_bins(const Array& x, int axis, float first, float last, std::int64_t count) {
  const float size = std::max(last - first + 1, 1.0F) / static_cast<float>(count);
  const auto within = [&](float place) {
    return static_cast<std::int64_t>(std::fmin(std::fmax(first + place, 0), x.shape(axis)));
  };
  std::vector<Array> bins;
  for (std::int64_t at = 0; at < count; ++at) {
    const Array part = slice(x, axis, within(std::floor(static_cast<float>(at) * size)),
                             within(std::ceil(static_cast<float>(at + 1) * size)));
    bins.push_back((part.shape(axis) > 0 ? max : sum)(part, Axes{axis}, true));
  }
  return concatenate(bins, axis);
}

Kernel build_max_roi_pool(Node& node) {
  const Shape bins = node.integers("pooled_shape").value_or(Shape());
  require_count("pooled_shape", bins.size(), 2);
  constexpr std::int64_t most_bins = 4096;
  if (std::ranges::min(bins) < 1 || std::ranges::max(bins) > most_bins) {
    fail("'pooled_shape' cannot be {}", to_string(bins));
  }
  return [bins,
          scale = static_cast<float>(node.real("spatial_scale", 1))](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    require_regions(x, in[1], 5);
    limit_rounds("pooling by region", in[1].shape(0));
    std::vector<Array> parts{zeros(joined({0, x.shape(1)}, bins), x.dtype())};
    for (const Array& region : unstack(constant(in[1]))) {
      const std::vector<float> box = region.to_vector<float>();
      const auto at = [&](int index) { return std::round(box[index] * scale); };
      const Array image = take(x, astype(slice(region, 0, 0, 1), DType::i64), 0);
      parts.push_back(
          max_of_bins(max_of_bins(image, 2, at(2), at(4), bins[0]), 3, at(1), at(3), bins[1]));
    }
    return {concatenate(parts)};
  };
}

Kernel build_non_max_suppression(Node& node) {
  return [centred = node.flag("center_point_box")](const Inputs& in) -> Outputs {
    const Array scores = constant(in[1]);
    if (scores.ndim() != 3 || in[0].shape() != Shape{scores.shape(0), scores.shape(2), 4}) {
      fail("the boxes {} do not fit the scores {}", to_string(in[0].shape()),
           to_string(scores.shape()));
    }
    const auto given = [&](std::size_t index) {
      return in.find(index) != nullptr && in[index].size() > 0;
    };
    const vision::SuppressionOptions options{
        given(2) ? in[2].item<std::int64_t>() : 0, given(3) ? in[3].item<double>() : 0,
        given(4) ? std::optional(in[4].item<double>()) : std::nullopt};
    const std::vector<Array> halves = split(constant(in[0]), {2}, 2);
    const Array boxes = concatenate(
        centred ? std::vector{halves[0] - halves[1] / 2, halves[0] + halves[1] / 2} : halves, 2);
    const std::vector<double> corners = boxes.to_vector<double>();
    const std::vector<double> values = scores.to_vector<double>();
    const std::int64_t classes = scores.shape(1);
    const std::int64_t count = scores.shape(2);
    Shape selected;
    for (std::int64_t row = 0; count > 0 && row < scores.shape(0) * classes; ++row) {
      const vision::Chosen chosen =
          vision::choose_boxes(std::span(corners).subspan(row / classes * count * 4, count * 4),
                               std::span(values).subspan(row * count, count), options);
      for (const std::int64_t box : chosen.positions)
        selected.insert(selected.end(), {row / classes, row % classes, box});
    }
    return {constant(Array(selected, {std::ssize(selected) / 3, 3}))};
  };
}

constexpr Operator vision_rows[] = {
    {"AffineGrid", build_affine_grid, 2},  {"GridSample", build_grid_sample, 2},
    {"MaxRoiPool", build_max_roi_pool, 2}, {"NonMaxSuppression", build_non_max_suppression, 2, 5},
    {"RoiAlign", build_roi_align, 3},
};

}  // namespace

std::span<const Operator> vision_operators() { return vision_rows; }

}  // namespace shoal::onnx
