// Images at computed coordinates. Each neighbour is one `take` of whole pixels.

#include "ops/vision/sampling.h"

#include <shoal/transforms.h>

#include <cmath>

#include "ops/common.h"

namespace shoal::vision {
namespace {

/// One neighbour of every point, along one axis or along all.
struct Tap {
  Array index;
  std::optional<Array> weight = {};
  std::optional<Array> inside = {};
};

Array within_border(const Array& index, std::int64_t length, PadMode border) {
  if (border == PadMode::constant || border == PadMode::edge || length == 1) {
    return clip(index, 0, length - 1);
  }
  if (border == PadMode::wrap) return remainder(index, length);
  const std::int64_t ends = border == PadMode::symmetric ? 1 : 0;
  const std::int64_t period = 2 * (length - 1 + ends);
  const Array phase = remainder(index, period);
  return minimum(phase, (period - ends) - phase);
}

/// Of the neighbours in order, for a point that lies `t` past the last one before it.
std::vector<Array> weights_at(const Array& t, Filter filter) {
  if (filter == Filter::linear) return {1 - t, t};
  constexpr double a = -0.75;
  const auto inner = [](const Array& d) { return (d * (a + 2) - (a + 3)) * square(d) + 1; };
  const auto outer = [](const Array& d) { return d * square(d - 1) * a; };
  return {outer(t), inner(t), inner(1 - t), outer(1 - t)};
}

std::vector<Tap> taps_along(const Array& coordinate, std::int64_t length, const Sampling& sampling,
                            DType counter) {
  constexpr double farthest = 0x1p30;  // so that a neighbour's index cannot overflow
  const Array whole = sampling.filter == Filter::nearest ? round(coordinate) : floor(coordinate);
  const Array before = astype(clip(whole, -farthest, farthest), counter);
  const auto tap_at = [&](const Array& index, std::optional<Array> weight) {
    Tap tap{within_border(index, length, sampling.border), std::move(weight)};
    if (sampling.border == PadMode::constant) tap.inside = equal(tap.index, index);
    return tap;
  };
  if (sampling.filter == Filter::nearest) return {tap_at(before, {})};
  std::vector<Tap> taps;
  int step = sampling.filter == Filter::cubic ? -1 : 0;
  for (const Array& weight : weights_at(coordinate - whole, sampling.filter)) {
    taps.push_back(tap_at(before + step++, weight));
  }
  return taps;
}

std::optional<Array> both(const std::optional<Array>& a, const std::optional<Array>& b) {
  return a && b ? *a * *b : b;
}

void require_images(std::string_view function, const Array& x) {
  if (x.ndim() != 4) {
    fail("{}: needs [batch, channels, height, width], not {}", function, to_string(x.shape()));
  }
}

}  // namespace

Array rounded_to(const Array& x, DType dtype) {
  return astype(is_float(dtype) ? x : round(x), dtype);
}

Array sample_images(const Array& x, const Array& images, const std::vector<Array>& coordinates,
                    const Sampling& sampling) {
  Shape points;
  for (const Array& each : coordinates)
    points = broadcast_shapes("map_coordinates", points, each.shape());
  if (points.empty() || std::ssize(coordinates) != x.ndim() - 2 || span_size(x, 2, x.ndim()) == 0 ||
      (points[0] != 1 && points[0] != images.size())) {
    fail("map_coordinates: {} array(s) of {} are not coordinates in {}", coordinates.size(),
         to_string(points), to_string(x.shape()));
  }
  const std::int64_t pixels = x.shape(0) * span_size(x, 2, x.ndim());
  const DType counter = counting_type(2 * pixels);
  const DType wide = real_type(x.dtype());
  const Array first = take(arange(0, x.shape(0), 1, counter), images, 0);
  std::vector<Tap> taps{{along_axis(first, 0, static_cast<int>(points.size()))}};
  for (int axis = 2; const Array& coordinate : coordinates) {
    const std::int64_t length = x.shape(axis++);
    std::vector<Tap> grown;
    for (const Tap& next :
         taps_along(astype(coordinate, real_type(promote(wide, coordinate.dtype()))), length,
                    sampling, counter)) {
      for (const Tap& tap : taps) {
        grown.push_back({tap.index * length + next.index, both(tap.weight, next.weight),
                         both(tap.inside, next.inside)});
      }
    }
    taps = std::move(grown);
  }

  const Array table = reshape(move_axis(x, 1, -1), {pixels, x.shape(1)});
  std::vector<Array> terms;
  for (const Tap& tap : taps) {
    Array term = take(table, tap.index, 0);
    if (tap.weight) term = astype(term, wide);
    if (tap.inside)
      term = where(expand_dims(*tap.inside, {-1}), term, astype(sampling.fill, term.dtype()));
    terms.push_back(tap.weight ? term * expand_dims(*tap.weight, {-1}) : term);
  }
  return move_axis(rounded_to(add_n(terms), x.dtype()), -1, 1);
}

Array map_coordinates(const Array& x, const std::vector<Array>& coordinates,
                      const Sampling& sampling) {
  return sample_images(x, arange(0, x.ndim() == 0 ? 0 : x.shape(0)), coordinates, sampling);
}

Array warp(const Array& x, const Array& matrix, const Shape& size, const Sampling& sampling) {
  require_images("warp", x);
  const Shape& shape = matrix.shape();
  if ((shape != Shape{3, 3} && shape != Shape{1, 3, 3} && shape != Shape{x.shape(0), 3, 3}) ||
      (!size.empty() && size.size() != 2)) {
    fail("warp: the matrix {} and the size {} do not suit {}", to_string(shape), to_string(size),
         to_string(x.shape()));
  }
  const Array entries = astype(reshape(matrix, {matrix.size() / 9, 9, 1, 1}), real_type(x.dtype()));
  const Array grid = zeros(size.empty() ? shape_from(x, 2) : size);
  const auto mapped = [&](std::int64_t first) {
    return nth(entries, 1, first) * positions(grid, 1, entries.dtype()) +
           (nth(entries, 1, first + 1) * positions(grid, 0, entries.dtype()) +
            nth(entries, 1, first + 2));
  };
  // A point at infinity lies outside.
  const Array depth = mapped(6);
  const auto source = [&](std::int64_t first) {
    return where(depth, mapped(first) / where(depth, depth, 1), -1e9);
  };
  return map_coordinates(x, {source(3), source(0)}, sampling);
}

Array rotate(const Array& x, double radians, const Sampling& sampling,
             std::optional<std::pair<double, double>> centre) {
  require_images("rotate", x);
  const auto middle = [&](int axis) { return static_cast<double>(x.shape(axis) - 1) / 2; };
  const auto [across, down] = centre.value_or(std::pair(middle(3), middle(2)));
  const double c = std::cos(radians);
  const double s = std::sin(radians);
  const std::vector<double> matrix{
      c, -s, across - c * across + s * down, s, c, down - s * across - c * down, 0, 0, 1};
  return warp(x, constant(Array(matrix, {3, 3})), {}, sampling);
}

Array crop_and_resize(const Array& x, const Array& boxes, const Array& images, const Shape& size,
                      Filter filter, double fill) {
  require_images("crop_and_resize", x);
  if (images.ndim() != 1 || boxes.shape() != Shape{images.size(), 4} || size.size() != 2 ||
      element_count(size) == 0) {
    fail(
        "crop_and_resize: needs boxes [count, 4], images [count] and two lengths, not {}, {} and "
        "{}",
        to_string(boxes.shape()), to_string(images.shape()), to_string(size));
  }
  const Array corners = astype(reshape(boxes, {images.size(), 4, 1, 1}), real_type(x.dtype()));
  std::vector<Array> coordinates;
  Array inside = true;
  for (const int axis : {0, 1}) {
    const Array steps = size[axis] == 1
                            ? Array(0.5)
                            : along_axis(linspace(0, 1, size[axis], corners.dtype()), axis, 2);
    // In this form the ends are exact, so a box that touches the border stays inside.
    const Array along = nth(corners, 1, axis) * (1 - steps) + nth(corners, 1, axis + 2) * steps;
    inside = logical_and(inside, equal(along, clip(along, 0, 1)));
    const Array coordinate = along * (x.shape(axis + 2) - 1);
    coordinates.push_back(filter == Filter::nearest ? floor(coordinate + 0.5) : coordinate);
  }
  return where(expand_dims(inside, {1}),
               sample_images(x, images, coordinates, {filter, PadMode::edge}),
               astype(fill, x.dtype()));
}

}  // namespace shoal::vision
