// Matrix products, convolutions and pools.

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/shape.h"
#include "onnx/operators.h"

namespace shoal::onnx {
namespace {

Kernel build_matmul(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {matmul(in[0], in[1])}; };
}

Kernel build_gemm(Node& node) {
  const double alpha = node.real("alpha", 1);
  const double beta = node.real("beta", 1);
  const bool turn_a = node.flag("transA");
  const bool turn_b = node.flag("transB");
  return [=](const Inputs& in) -> Outputs {
    if (in[1].ndim() != 2) fail("'B' must be a matrix, not {}", to_string(in[1].shape()));
    const Array a = turn_a && in[0].ndim() > 1 ? swapaxes(in[0], -1, -2) : in[0];
    Array y = matmul(a, turn_b ? transpose(in[1]) : in[1]);
    if (alpha != 1) y = y * alpha;
    if (in.find(2) != nullptr && beta != 0) y = y + (beta == 1 ? in[2] : in[2] * beta);
    return {astype(y, in[0].dtype())};
  };
}

Kernel build_fused_matmul(Node& node) {
  if (node.flag("transBatchA") || node.flag("transBatchB")) {
    unsupported("transposed batches are not supported");
  }
  const auto operand = [](const Array& x, bool turned) {
    return turned && x.ndim() > 1 ? swapaxes(x, -1, -2) : x;
  };
  return [operand, alpha = node.real("alpha", 1), turn_a = node.flag("transA"),
          turn_b = node.flag("transB")](const Inputs& in) -> Outputs {
    const Array y = matmul(operand(in[0], turn_a), operand(in[1], turn_b));
    return {alpha == 1 ? y : y * alpha};
  };
}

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

Array with_bias(const Array& y, const Array* bias) {
  if (bias == nullptr) return y;
  require_count("B", bias->size(), y.shape(1));
  return y + along_axis(*bias, 1, y.ndim());
}

Kernel build_conv(Node& node) {
  return [convolve = convolution_of(node)](const Inputs& in) -> Outputs {
    return {with_bias(convolve(in[0], in[1]), in.find(2))};
  };
}

Kernel build_conv_transpose(Node& node) {
  const std::int64_t groups = bounded("group", node.integer("group", 1), 1);
  const Shape output_padding = Placement::lengths(node, "output_padding", 0);
  const Shape output_shape = Placement::lengths(node, "output_shape", 0);
  return [=, placement = Placement(node)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Shape kernel = placement.kernel_of(in[1]);
    Window window = placement.declared(x, kernel);
    const Shape extra = Placement::filled("output_padding", output_padding, kernel.size(), 0);
    // Some exporters put the batch and the channels first.
    const int skipped = output_shape.size() == x.shape().size() ? 2 : 0;
    if (!output_shape.empty()) {
      require_count("output_shape", output_shape.size() - skipped, kernel.size());
    }
    for (int axis = 0; axis < std::ssize(kernel); ++axis) {
      const std::int64_t length = x.shape(axis + 2);
      const std::int64_t stride = window.stride[axis];
      const std::int64_t whole =
          (length - 1) * stride + Placement::reach(kernel, window, axis) + extra[axis];
      if (!output_shape.empty() || placement.keeps_size()) {
        const std::int64_t wanted =
            output_shape.empty() ? length * stride : output_shape[axis + skipped];
        // A result that is too short grows at its end.
        placement.spread(std::max<std::int64_t>(whole - wanted, 0), window, axis);
        window.pad_after[axis] += std::min<std::int64_t>(whole - wanted, 0);
      }
      window.pad_after[axis] -= extra[axis];
    }
    return {with_bias(conv_transpose(x, in[1], window, groups), in.find(2))};
  };
}

class Pool {
 public:
  explicit Pool(Node& node) : placement_(node), ceil_mode_(node.flag("ceil_mode")) {
    if (kernel().empty()) fail("attribute 'kernel_shape' is missing");
  }

  [[nodiscard]] const Shape& kernel() const { return placement_.kernel(); }
  [[nodiscard]] Window declared(const Array& x) const { return placement_.over(x, kernel()); }

  /// The declared window, with the further padding that `ceil_mode` implies.
  [[nodiscard]] Window whole(const Array& x) const {
    Window window = declared(x);
    for (int axis = 0; ceil_mode_ && axis < std::ssize(kernel()); ++axis) {
      const std::int64_t data_end = window.pad_before[axis] + x.shape(axis + 2);
      const std::int64_t room =
          data_end + window.pad_after[axis] - Placement::reach(kernel(), window, axis);
      const std::int64_t last_start = round_up(room, window.stride[axis]);
      // A window that would start past the data is left out.
      const bool dropped = last_start >= data_end;
      const std::int64_t growth = last_start - room - (dropped ? window.stride[axis] : 0);
      window.pad_after[axis] = std::max<std::int64_t>(window.pad_after[axis] + growth, 0);
    }
    return window;
  }

  /// An average that counts the padding of `zeroed` as zeros.
  [[nodiscard]] Array average_with_zeros(const Array& x, const Window& zeroed) const {
    Window window = whole(x);
    Shape before(x.ndim());
    Shape after(x.ndim());
    bool padded = false;
    for (std::size_t axis = 0; axis < kernel().size(); ++axis) {
      before[axis + 2] = std::exchange(window.pad_before[axis], 0);
      after[axis + 2] = std::min(zeroed.pad_after[axis], window.pad_after[axis]);
      window.pad_after[axis] -= after[axis + 2];
      padded = padded || before[axis + 2] > 0 || after[axis + 2] > 0;
    }
    return average_pool(padded ? pad(x, before, after) : x, kernel(), window);
  }

 private:
  Placement placement_;
  bool ceil_mode_;
};

Kernel build_max_pool(Node& node) {
  node.allow("storage_order");  // of the indices, which are refused
  return [pool = Pool(node)](const Inputs& in) -> Outputs {
    return {max_pool(in[0], pool.kernel(), pool.whole(in[0]))};
  };
}

Kernel build_average_pool(Node& node) {
  return [pool = Pool(node),
          counts_padding = node.flag("count_include_pad")](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (counts_padding) return {pool.average_with_zeros(x, pool.declared(x))};
    return {average_pool(x, pool.kernel(), pool.whole(x))};
  };
}

Kernel build_lp_pool(Node& node) {
  const auto p = static_cast<double>(bounded("p", node.integer("p", 2), 1));
  return [p, pool = Pool(node)](const Inputs& in) -> Outputs {
    const Array average = pool.average_with_zeros(power(abs(in[0]), p), pool.whole(in[0]));
    return {power(average * element_count(pool.kernel()), 1 / p)};
  };
}

constexpr Operator operators[] = {
    {"AveragePool", build_average_pool},
    {"Conv", build_conv, 2, 3},
    {"ConvTranspose", build_conv_transpose, 2, 3},
    {"Gemm", build_gemm, 2, 3},
    {"LpPool", build_lp_pool},
    {"MatMul", build_matmul, 2},
    {"MaxPool", build_max_pool},
    {"com.microsoft.FusedMatMul", build_fused_matmul, 2},
};

}  // namespace

Convolution convolution_of(Node& node) {
  const std::int64_t groups = bounded("group", node.integer("group", 1), 1);
  return [groups, placement = Placement(node)](const Array& x, const Array& weight) {
    return conv(x, weight, placement.over(x, placement.kernel_of(weight)), groups);
  };
}

std::span<const Operator> product_operators() { return operators; }

}  // namespace shoal::onnx
