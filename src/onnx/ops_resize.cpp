// Resize and Upsample. Each axis is resampled in turn, by `take` with tables made on the host.

#include <algorithm>
#include <cmath>

#include "core/dtype.h"
#include "core/error.h"
#include "core/shape.h"
#include "graph/model.h"
#include "onnx/operators.h"

namespace shoal::onnx {
namespace {

/// Of the indices for one axis, so that a false scale cannot exhaust the memory.
constexpr double max_table_entries = 1 << 27;

enum class Filter : std::uint8_t { nearest, linear, cubic };
enum class Aspect : std::uint8_t { stretch, not_larger, not_smaller };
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

class Resize {
 public:
  Resize(Node& node, bool first_form) : first_form_(first_form) {
    filter_ = node.choice<Filter>("mode", {"nearest", "linear", "cubic"});
    if (first_form) return;
    mapping_ = node.choice<Mapping>(
        "coordinate_transformation_mode",
        {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
         "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    rounding_ = node.choice<Rounding>("nearest_mode",
                                      {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    aspect_ =
        node.choice<Aspect>("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    cubic_a_ = node.real("cubic_coeff_a", -0.75);
    outside_value_ = node.real("extrapolation_value", 0);
    exclude_outside_ = node.flag("exclude_outside");
    antialias_ = node.flag("antialias");
    axes_ = node.integers("axes");
  }

  Outputs operator()(const Inputs& in) const {
    const DType dtype = in[0].dtype();
    const bool rounds = filter_ != Filter::nearest && !is_float(dtype);
    Array x = rounds ? astype(in[0], DType::f32) : in[0];
    // The last axis first: the passes that follow then copy whole rows.
    std::vector<Stretch> all = stretches(in);
    std::ranges::sort(all, std::greater(), &Stretch::axis);
    for (const Stretch& stretch : all) {
      if (stretch.scale == 1 && stretch.from == stretch.to && mapping_ != Mapping::crop) continue;
      x = repeats(stretch)             ? by_phases(x, stretch)
          : filter_ == Filter::nearest ? nearest(x, stretch)
                                       : interpolate(x, stretch);
    }
    for (const Stretch& stretch : all) {
      if (mapping_ == Mapping::crop) x = fill_outside(x, stretch);
    }
    return {astype(rounds ? round(x) : x, dtype)};
  }

 private:
  /// An omitted input and an empty one mean the same.
  static std::vector<double> numbers(const Inputs& in, std::size_t index) {
    return in.find(index) == nullptr ? std::vector<double>() : in[index].to_vector<double>();
  }

  static void set_length(Stretch& stretch, double length) {
    if (!(length >= 0 && length <= max_table_entries) || (stretch.from == 0 && length >= 1)) {
      fail("cannot resize an axis from {} to {}", stretch.from, length);
    }
    stretch.to = static_cast<std::int64_t>(length);
  }

  [[nodiscard]] std::vector<Stretch> stretches(const Inputs& in) const {
    const Array& x = in[0];
    std::vector<Stretch> all;
    for (const int axis : axes_ ? axes_of(*axes_, x.ndim()) : axes_from(x, 0)) {
      all.push_back({axis, x.shape(axis)});
    }
    if (const auto roi = mapping_ == Mapping::crop ? numbers(in, 1) : std::vector<double>();
        !roi.empty()) {
      require_count("roi", roi.size(), 2 * all.size());
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].crop_start = roi[i];
        all[i].crop_end = roi[all.size() + i];
        if (!std::isfinite(roi[i] + roi[all.size() + i])) fail("'roi' is not finite");
      }
    }
    const std::vector<double> scales = numbers(in, first_form_ ? 1 : 2);
    const std::vector<double> sizes = numbers(in, 3);
    if (scales.empty() == sizes.empty()) fail("needs one of 'scales' and 'sizes'");
    if (sizes.empty()) {
      apply_scales(scales, all);
    } else {
      apply_sizes(sizes, all);
    }
    return all;
  }

  static void apply_scales(const std::vector<double>& scales, std::vector<Stretch>& all) {
    require_count("scales", scales.size(), all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!(scales[i] > 0)) fail("'scales' cannot be {}", scales[i]);
      all[i].scale = scales[i];
      // In f32, as the scale was made: 0.7f is below 0.7, and must still take 10 to 7.
      const double exact = static_cast<double>(all[i].from) * scales[i];
      set_length(all[i], exact == std::floor(exact) ? exact : static_cast<float>(exact));
    }
  }

  void apply_sizes(const std::vector<double>& sizes, std::vector<Stretch>& all) const {
    require_count("sizes", sizes.size(), all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      set_length(all[i], sizes[i]);
      if (all[i].from > 0) all[i].scale = sizes[i] / static_cast<double>(all[i].from);
    }
    if (aspect_ == Aspect::stretch) return;
    const auto [least, most] = std::ranges::minmax(all, {}, &Stretch::scale);
    for (Stretch& stretch : all) {
      stretch.scale = aspect_ == Aspect::not_larger ? least.scale : most.scale;
      set_length(stretch, std::round(static_cast<double>(stretch.from) * stretch.scale));
    }
  }

  /// Where an output position lies in the input.
  [[nodiscard]] double source_of(std::int64_t position, const Stretch& stretch) const {
    const auto x = static_cast<double>(position);
    const auto from = static_cast<double>(stretch.from);
    const auto to = static_cast<double>(stretch.to);
    const double centred = (x + 0.5) / stretch.scale - 0.5;
    switch (mapping_) {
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
    switch (rounding_) {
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
    if (filter_ == Filter::linear) return std::max(1 - d, 0.0);
    if (d <= 1) return ((cubic_a_ + 2) * d - (cubic_a_ + 3)) * d * d + 1;
    return d < 2 ? cubic_a_ * (d - 1) * (d - 2) * (d - 2) : 0;
  }

  /// A weighted sum of the input at a few neighbouring positions, the taps.
  [[nodiscard]] Array interpolate(const Array& x, const Stretch& stretch) const {
    if (stretch.to == 0) return slice(x, stretch.axis, 0, 0);
    const double squeeze = antialias_ ? std::min(stretch.scale, 1.0) : 1;
    const double radius = std::ceil((filter_ == Filter::linear ? 1 : 2) / squeeze);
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
        const bool excluded = exclude_outside_ && indices[tap][i] != index;
        total += weights[tap][i] = excluded ? 0 : weight_at((index - source) * squeeze);
      }
      for (std::vector<double>& tap : weights) tap[i] /= total == 0 ? 1 : total;
    }

    const DType dtype = at_least_f32(x).dtype();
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
    const bool even = mapping_ == Mapping::half_pixel || mapping_ == Mapping::asymmetric;
    const bool held = mapping_ == Mapping::asymmetric && rounding_ == Rounding::down;
    return even && (filter_ == Filter::linear || (filter_ == Filter::nearest && held)) &&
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
    if (filter_ == Filter::nearest) return reshape(broadcast_to(lines, phased), shape);

    std::vector<double> offsets(phased[2]);
    for (std::int64_t phase = 0; phase < phased[2]; ++phase)
      offsets[phase] = source_of(phase, stretch);
    const Array offset = astype(constant(Array(offsets, {phased[2], 1})), at_least_f32(x).dtype());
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
    return where(along_axis(mask, stretch.axis, x.ndim()), astype(outside_value_, x.dtype()), x);
  }

  bool first_form_;  ///< Upsample, and Resize in opset 10, which the defaults below describe
  Filter filter_;
  Mapping mapping_ = Mapping::asymmetric;
  Rounding rounding_ = Rounding::by_direction;
  Aspect aspect_ = Aspect::stretch;
  double cubic_a_ = -0.75;
  double outside_value_ = 0;
  bool exclude_outside_ = false;
  bool antialias_ = false;
  std::optional<Shape> axes_;
};

Kernel build_resize(Node& node) { return Resize(node, node.opset() < 11); }
Kernel build_upsample(Node& node) { return Resize(node, true); }

constexpr Operator operators[] = {
    {"Resize", build_resize, 1, 4},
    {"Upsample", build_upsample, 2},
};

}  // namespace

std::span<const Operator> resize_operators() { return operators; }

}  // namespace shoal::onnx
