// Matrix products and convolutions.

#include <shoal/indexing.h>
#include <shoal/vision.h>

#include <algorithm>

#include "onnx/ops/convolution.h"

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
  const auto operand = [](const Array& x, bool transposed) {
    return transposed && x.ndim() > 1 ? swapaxes(x, -1, -2) : x;
  };
  return [operand, alpha = node.real("alpha", 1), turn_a = node.flag("transA"),
          turn_b = node.flag("transB")](const Inputs& in) -> Outputs {
    const Array y = matmul(operand(in[0], turn_a), operand(in[1], turn_b));
    return {alpha == 1 ? y : y * alpha};
  };
}

Kernel build_einsum(Node& node) {
  return [equation = std::string(node.text("equation"))](const Inputs& in) -> Outputs {
    return {einsum(equation, in.from(0))};
  };
}

/// Gaussian elimination with partial pivoting, of the whole batch together.
Kernel build_determinant(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    require_rank(x, 2);
    if (x.shape(-1) != x.shape(-2)) fail("{} is not square", to_string(x.shape()));
    limit_rounds("an elimination", x.shape(-1));
    const Shape batch = shape_before(x, x.ndim() - 2);
    Array rest = reshape(at_least_f32(x), {element_count(batch), x.shape(-1), x.shape(-1)});
    Array product = ones({rest.shape(0), 1, 1}, rest.dtype());
    while (rest.shape(1) > 0) {
      const Array best = argmax(abs(slice(rest, 2, 0, 1)), 1, true);
      const Array row = take_along_axis(rest, best, 1);
      const Array pivot = slice(row, 2, 0, 1);
      product = product * where(best, -pivot, pivot);
      const Array others =
          slice(where(equal(positions(rest, 1), best), slice(rest, 1, 0, 1), rest), 1, 1, {});
      rest = slice(others, 2, 1, {}) -
             slice(others, 2, 0, 1) / where(pivot, pivot, 1) * slice(row, 2, 1, {});
    }
    return {astype(reshape(product, batch), x.dtype())};
  };
}

Array with_bias(const Array& y, const Array* bias) {
  if (bias == nullptr) return y;
  require_count("B", bias->size(), y.shape(1));
  return y + along_axis(*bias, 1, y.ndim());
}

Kernel build_conv(Node& node) {
  return [convolve = Convolution(node)](const Inputs& in) -> Outputs {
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

/// Each tap of each window is sampled where its offset moves it. The rest is a matmul.
Kernel build_deform_conv(Node& node) {
  const std::int64_t groups = bounded("group", node.integer("group", 1), 1);
  const std::int64_t sets = bounded("offset_group", node.integer("offset_group", 1), 1);
  return [=, placement = Placement(node)](const Inputs& in) -> Outputs {
    const Array x = at_least_f32(in[0]);
    const Array& weight = in[1];
    const Shape kernel = placement.kernel_of(weight);
    const Window window = placement.declared(x, kernel);
    const Array plain = conv(x, weight, window, groups);  // for its checks and its shape
    const std::int64_t images = x.shape(0) * sets;
    const std::int64_t taps = element_count(kernel);
    const std::int64_t windows = span_size(plain, 2, x.ndim());
    const Array offsets = reshape(in[2], {images, taps, std::ssize(kernel), windows});

    std::vector<Array> coordinates;
    for (int axis = 0; axis < std::ssize(kernel); ++axis) {
      const auto along = [&](const Array& like, std::int64_t count) {
        return remainder(floor_divide(arange(0, count), span_size(like, axis + 3, x.ndim())),
                         like.shape(axis + 2));
      };
      const Array place = expand_dims(along(weight, taps) * window.dilation[axis], {1}) +
                          (along(plain, windows) * window.stride[axis] - window.pad_before[axis]);
      coordinates.push_back(astype(place, x.dtype()) + nth(offsets, 2, axis));
    }
    Array seen = vision::map_coordinates(
        reshape(x, joined({images, x.shape(1) / sets}, shape_from(x, 2))), coordinates);
    if (in.find(4) != nullptr) seen = seen * reshape(in[4], {images, 1, taps, windows});
    const std::int64_t depth = weight.shape(1) * taps;
    const Array y = matmul(reshape(weight, {groups, weight.shape(0) / groups, depth}),
                           reshape(seen, {x.shape(0), groups, depth, windows}));
    return {astype(with_bias(reshape(y, plain.shape()), in.find(3)), in[0].dtype())};
  };
}

constexpr Operator product_rows[] = {
    {"Conv", build_conv, 2, 3},
    {"ConvTranspose", build_conv_transpose, 2, 3},
    {"DeformConv", build_deform_conv, 3, 5},
    {"Det", build_determinant},
    {"Einsum", build_einsum, 1, any_number},
    {"Gemm", build_gemm, 2, 3},
    {"MatMul", build_matmul, 2},
    {"com.microsoft.FusedMatMul", build_fused_matmul, 2},
};

}  // namespace

std::span<const Operator> product_operators() { return product_rows; }

}  // namespace shoal::onnx
