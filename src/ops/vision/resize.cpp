#include "ops/vision/resize.h"

#include <shoal/transforms.h>

#include <algorithm>
#include <cmath>

#include "ops/common.h"
#include "ops/vision/sampling.h"

namespace shoal::vision {
namespace {

/// Of the indices for one axis, so that a false scale cannot exhaust the memory.
constexpr double max_table_entries = 1 << 27;

struct Resampler : Resampling {
  /// Where an output position lies in the input.
  [[nodiscard]] double source_of(std::int64_t position, const Stretch& stretch) const {
    const auto x = static_cast<double>(position);
    const auto from = static_cast<double>(stretch.from);
    const auto to = static_cast<double>(stretch.to);
    const double centred = (x + 0.5) / stretch.scale - 0.5;
    switch (mapping) {
      case Mapping::half_pixel:
        return centred;
      case Mapping::half_pixel_symmetric:
        return centred + (from - to / stretch.scale) / 2;
      case Mapping::pytorch_half_pixel:
        return to > 1 ? centred : 0;
      case Mapping::align_corners:
        return to > 1 ? x * (from - 1) / (to - 1) : 0;
      case Mapping::asymmetric:
        return x / stretch.scale;
      case Mapping::tf_half_pixel:
        return centred + 0.5;
      case Mapping::crop:
        break;
    }
    const double along = to > 1 ? x / (to - 1) : 0.5;
    return std::lerp(stretch.crop_start, stretch.crop_end, along) * (from - 1);
  }

  [[nodiscard]] double rounded(double exact, double scale) const {
    // Scales are f32, so a position that is meant to be whole, or a half, is only nearly so.
    const double halves = std::round(exact * 2) / 2;
    const double source = std::abs(exact - halves) <= 6e-8 * (std::abs(exact) + 1) ? halves : exact;
    switch (rounding) {
      case Rounding::half_down:
        return std::ceil(source - 0.5);
      case Rounding::half_up:
        return std::floor(source + 0.5);
      case Rounding::down:
        return std::floor(source);
      case Rounding::up:
        return std::ceil(source);
      case Rounding::by_direction:
        break;
    }
    return scale < 1 ? std::ceil(source) : std::floor(source);
  }

  static std::int32_t clamped(double index, const Stretch& stretch) {
    return static_cast<std::int32_t>(std::clamp(index, 0.0, static_cast<double>(stretch.from - 1)));
  }

  [[nodiscard]] Array nearest(const Array& x, const Stretch& stretch) const {
    std::vector<std::int32_t> indices(stretch.to);
    for (std::int64_t i = 0; i < stretch.to; ++i) {
      indices[i] = clamped(rounded(source_of(i, stretch), stretch.scale), stretch);
    }
    return take(x, constant(Array(indices, {stretch.to})), stretch.axis);
  }

  [[nodiscard]] double weight_at(double distance) const {
    const double d = std::abs(distance);
    if (filter == Filter::linear) return std::max(1 - d, 0.0);
    if (d <= 1) return ((cubic_a + 2) * d - (cubic_a + 3)) * d * d + 1;
    return d < 2 ? cubic_a * (d - 1) * (d - 2) * (d - 2) : 0;
  }

  /// A weighted sum of the input at a few neighbouring positions, the taps.
  [[nodiscard]] Array interpolate(const Array& x, const Stretch& stretch) const {
    if (stretch.to == 0) return slice(x, stretch.axis, 0, 0);
    const double squeeze = antialias ? std::min(stretch.scale, 1.0) : 1;
    const double radius = std::ceil((filter == Filter::linear ? 1 : 2) / squeeze);
    if (2 * radius * static_cast<double>(stretch.to) > max_table_entries) {
      unsupported("interpolating an axis from {} to {} is not supported", stretch.from, stretch.to);
    }
    const auto taps = static_cast<std::size_t>(2 * radius);
    std::vector indices(taps, std::vector<std::int32_t>(stretch.to));
    std::vector weights(taps, std::vector<double>(stretch.to));
    for (std::int64_t i = 0; i < stretch.to; ++i) {
      const double source = source_of(i, stretch);
      double total = 0;
      for (std::size_t tap = 0; tap < taps; ++tap) {
        const double index = std::floor(source) + 1 - radius + static_cast<double>(tap);
        indices[tap][i] = clamped(index, stretch);
        const bool excluded = exclude_outside && indices[tap][i] != index;
        total += weights[tap][i] = excluded ? 0 : weight_at((index - source) * squeeze);
      }
      for (std::vector<double>& tap : weights) tap[i] /= total == 0 ? 1 : total;
    }

    const DType dtype = real_type(x.dtype());
    const auto term = [&](std::size_t tap) {
      const Array weight = astype(constant(Array(weights[tap], {stretch.to})), dtype);
      return take(x, constant(Array(indices[tap], {stretch.to})), stretch.axis) *
             along_axis(weight, stretch.axis, x.ndim());
    };
    Array result = term(0);
    for (std::size_t tap = 1; tap < taps; ++tap) result = result + term(tap);
    return result;
  }

  /// Whether every input position is stretched alike, and by so much that a table for the whole
  /// output would cost more than the work. A vocoder goes from frames to samples this way.
  [[nodiscard]] bool repeats(const Stretch& stretch) const {
    constexpr double least_factor = 16;
    const bool even = mapping == Mapping::half_pixel || mapping == Mapping::asymmetric;
    const bool held = mapping == Mapping::asymmetric && rounding == Rounding::down;
    return even && (filter == Filter::linear || (filter == Filter::nearest && held)) &&
           stretch.scale >= least_factor && stretch.scale == std::floor(stretch.scale) &&
           stretch.to > 0 && stretch.to == stretch.from * static_cast<std::int64_t>(stretch.scale);
  }

  /// Each input position becomes a row of phases, which leans towards one neighbour or the other.
  [[nodiscard]] Array by_phases(const Array& x, const Stretch& stretch) const {
    const Array lines = reshape(x, {span_size(x, 0, stretch.axis), stretch.from, 1,
                                    span_size(x, stretch.axis + 1, x.ndim())});
    Shape phased = lines.shape();
    phased[2] = stretch.to / stretch.from;
    Shape shape = x.shape();
    shape[stretch.axis] = stretch.to;
    if (filter == Filter::nearest) return reshape(broadcast_to(lines, phased), shape);

    std::vector<double> offsets(phased[2]);
    for (std::int64_t phase = 0; phase < phased[2]; ++phase)
      offsets[phase] = source_of(phase, stretch);
    const Array offset = astype(constant(Array(offsets, {phased[2], 1})), real_type(x.dtype()));
    const Array edged = pad(lines, {0, 1, 0, 0}, {0, 1, 0, 0}, PadMode::edge);
    const Array neighbour = where(less(offset, 0), slice(edged, 1, 0, -2), slice(edged, 1, 2, {}));
    return reshape(lines * (1 - abs(offset)) + neighbour * abs(offset), shape);
  }

  [[nodiscard]] Array fill_outside(const Array& x, const Stretch& stretch) const {
    std::vector<std::uint8_t> outside(stretch.to);
    for (std::int64_t i = 0; i < stretch.to; ++i) {
      const double source = source_of(i, stretch);
      outside[i] = source < 0 || source > static_cast<double>(stretch.from - 1) ? 1 : 0;
    }
    const Array mask = astype(constant(Array(outside, {stretch.to})), DType::boolean);
    return where(along_axis(mask, stretch.axis, x.ndim()), astype(outside_value, x.dtype()), x);
  }
};

}  // namespace

void set_length(Stretch& stretch, double length) {
  if (!(length >= 0 && length <= max_table_entries) || (stretch.from == 0 && length >= 1)) {
    fail("cannot resize an axis from {} to {}", stretch.from, length);
  }
  stretch.to = static_cast<std::int64_t>(length);
}

Array resample(const Array& x, std::vector<Stretch> stretches, const Resampling& resampling) {
  const Resampler resampler{resampling};
  const bool blends = resampling.filter != Filter::nearest;
  const bool crops = resampling.mapping == Mapping::crop;
  Array result = blends && !is_float(x.dtype()) ? astype(x, DType::f32) : x;
  // The last axis first: the passes that follow then copy whole rows.
  std::ranges::sort(stretches, std::greater(), &Stretch::axis);
  for (const Stretch& stretch : stretches) {
    if (stretch.scale == 1 && stretch.from == stretch.to && !crops) continue;
    result = resampler.repeats(stretch) ? resampler.by_phases(result, stretch)
             : blends                   ? resampler.interpolate(result, stretch)
                                        : resampler.nearest(result, stretch);
  }
  for (const Stretch& stretch : stretches) {
    if (crops) result = resampler.fill_outside(result, stretch);
  }
  return rounded_to(result, x.dtype());
}

Array resize(const Array& x, const Shape& size, const ResizeOptions& options) {
  if (std::ssize(size) > x.ndim()) {
    fail("resize: the size {} has more axes than {}", to_string(size), to_string(x.shape()));
  }
  std::vector<Stretch> stretches;
  for (int axis = x.ndim() - static_cast<int>(size.size()); const std::int64_t length : size) {
    Stretch& stretch = stretches.emplace_back(Stretch{axis, x.shape(axis)});
    set_length(stretch, static_cast<double>(length));
    if (stretch.from > 0)
      stretch.scale = static_cast<double>(length) / static_cast<double>(stretch.from);
    ++axis;
  }
  return resample(x, std::move(stretches),
                  {.filter = options.filter,
                   .mapping = options.align == Align::edges     ? Mapping::half_pixel
                              : options.align == Align::corners ? Mapping::align_corners
                                                                : Mapping::asymmetric,
                   .rounding = options.align == Align::first ? Rounding::down : Rounding::half_up,
                   .exclude_outside = options.antialias,
                   .antialias = options.antialias});
}

}  // namespace shoal::vision
