// Resize and Upsample.

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "ops/vision/resize.h"

namespace shoal::onnx {
namespace {

using vision::Filter;
using vision::Mapping;
using vision::Stretch;

enum class Aspect : std::uint8_t { stretch, not_larger, not_smaller };

class Resize {
 public:
  Resize(Node& node, bool first_form) : first_form_(first_form) {
    how_.filter = node.choice<Filter>("mode", {"nearest", "linear", "cubic"});
    if (first_form) return;
    how_.mapping = node.choice<Mapping>(
        "coordinate_transformation_mode",
        {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
         "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    how_.rounding = node.choice<vision::Rounding>(
        "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    aspect_ =
        node.choice<Aspect>("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    how_.cubic_a = node.real("cubic_coeff_a", -0.75);
    how_.outside_value = node.real("extrapolation_value", 0);
    how_.exclude_outside = node.flag("exclude_outside");
    how_.antialias = node.flag("antialias");
    axes_ = node.integers("axes");
  }

  Outputs operator()(const Inputs& in) const { return {resample(in[0], stretches(in), how_)}; }

 private:
  /// An omitted input and an empty one mean the same.
  static std::vector<double> numbers(const Inputs& in, std::size_t index) {
    return in.find(index) == nullptr ? std::vector<double>() : in[index].to_vector<double>();
  }

  [[nodiscard]] std::vector<Stretch> stretches(const Inputs& in) const {
    const Array& x = in[0];
    std::vector<Stretch> all;
    for (const int axis : axes_ ? axes_of(*axes_, x.ndim()) : axes_from(x, 0)) {
      all.push_back({axis, x.shape(axis)});
    }
    if (const auto roi = how_.mapping == Mapping::crop ? numbers(in, 1) : std::vector<double>();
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

  bool first_form_;  ///< Upsample, and Resize in opset 10, which the defaults describe
  vision::Resampling how_;
  Aspect aspect_ = Aspect::stretch;
  std::optional<Shape> axes_;
};

Kernel build_resize(Node& node) { return Resize(node, node.opset() < 11); }
Kernel build_upsample(Node& node) { return Resize(node, true); }

constexpr Operator resize_rows[] = {
    {"Resize", build_resize, 1, 4},
    {"Upsample", build_upsample, 2},
};

}  // namespace

std::span<const Operator> resize_operators() { return resize_rows; }

}  // namespace shoal::onnx
