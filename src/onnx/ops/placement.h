#pragma once

#include <algorithm>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {

enum class AutoPad : std::uint8_t { not_set, valid, same_upper, same_lower };

/// The attributes that place a sliding window.
class Placement {
 public:
  explicit Placement(Node& node)
      : auto_pad_(
            node.choice<AutoPad>("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"})),
        kernel_(lengths(node, "kernel_shape", 1)),
        strides_(lengths(node, "strides", 1)),
        dilations_(lengths(node, "dilations", 1)),
        pads_(lengths(node, "pads", 0)) {
    if (auto_pad_ != AutoPad::not_set && std::ranges::count(pads_, 0) != std::ssize(pads_)) {
      fail("'pads' and 'auto_pad' cannot both be set");
    }
  }

  static Shape lengths(Node& node, std::string_view name, std::int64_t least) {
    Shape values = node.integers(name).value_or(Shape());
    for (const std::int64_t value : values) bounded(name, value, least);
    return values;
  }

  /// `values`, or `count` times the default if there are none.
  static Shape filled(std::string_view name, const Shape& values, std::size_t count, int fallback) {
    if (values.empty()) return Shape(count, fallback);
    require_count(name, values.size(), count);
    return values;
  }

  [[nodiscard]] bool keeps_size() const { return auto_pad_ >= AutoPad::same_upper; }
  [[nodiscard]] const Shape& kernel() const { return kernel_; }

  [[nodiscard]] Shape kernel_of(const Array& weight) const {
    require_rank(weight, 3);
    Shape kernel(weight.shape().begin() + 2, weight.shape().end());
    if (!kernel_.empty() && kernel_ != kernel) {
      fail("'kernel_shape' is {}, but the weights are {}", to_string(kernel_),
           to_string(weight.shape()));
    }
    return kernel;
  }

  /// With every list filled in, and only the explicit padding.
  [[nodiscard]] Window declared(const Array& x, const Shape& kernel) const {
    const std::size_t axes = kernel.size();
    if (axes == 0 || x.shape().size() != axes + 2) {
      fail("a kernel of {} does not fit an input of {}", to_string(kernel), to_string(x.shape()));
    }
    const Shape pads = filled("pads", pads_, 2 * axes, 0);
    const auto middle = pads.begin() + std::ssize(kernel);
    return {filled("strides", strides_, axes, 1), filled("dilations", dilations_, axes, 1),
            Shape(pads.begin(), middle), Shape(middle, pads.end())};
  }

  /// Shares `total` between the two ends of an axis.
  void spread(std::int64_t total, Window& window, int axis) const {
    const std::int64_t smaller = total >> 1;  // rounds down when negative too
    window.pad_before[axis] = auto_pad_ == AutoPad::same_upper ? smaller : total - smaller;
    window.pad_after[axis] = total - window.pad_before[axis];
  }

  /// For a convolution or a pool, with `auto_pad` worked out.
  [[nodiscard]] Window over(const Array& x, const Shape& kernel) const {
    Window window = declared(x, kernel);
    for (int axis = 0; keeps_size() && axis < std::ssize(kernel); ++axis) {
      const std::int64_t length = x.shape(axis + 2);
      const std::int64_t last_start = round_up(length, window.stride[axis]) - window.stride[axis];
      const std::int64_t total = last_start + reach(kernel, window, axis) - length;
      spread(std::max<std::int64_t>(total, 0), window, axis);
    }
    return window;
  }

  static std::int64_t reach(const Shape& kernel, const Window& window, int axis) {
    return (kernel[axis] - 1) * window.dilation[axis] + 1;
  }

 private:
  AutoPad auto_pad_;
  Shape kernel_;
  Shape strides_;
  Shape dilations_;
  Shape pads_;
};

}  // namespace shoal::onnx
