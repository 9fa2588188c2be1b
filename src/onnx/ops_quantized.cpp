// The 8-bit operators, exactly as ONNX defines them. patterns_quantized.cpp finds the usual chains
// of them, and runs those as one f32 product instead.

#include <algorithm>

#include "core/dtype.h"
#include "core/error.h"
#include "core/shape.h"
#include "graph/model.h"
#include "onnx/element_type.h"
#include "onnx/operators.h"
#include "onnx/quantization.h"

namespace shoal::onnx {
namespace {

/// So many products of two centred bytes add up exactly in f32.
constexpr std::int64_t exact_terms = (1 << 24) / (255 * 255);

Array centred(const Array& x, const Array* zero) {
  // i32 biases have more bits than f32, but their zero is always 0.
  const Array wide = astype(x, DType::f32);
  return zero != nullptr ? wide - astype(*zero, DType::f32) : wide;
}

Array quantize(const Array& scaled, const Array* zero, DType dtype) {
  if (size_of(dtype) != 1) unsupported("only 8-bit results are supported");
  const Array nearest = round(at_least_f32(scaled));
  return astype(zero != nullptr ? nearest + astype(*zero, DType::f32) : nearest, dtype);
}

/// Lines a scale or a zero point up with the array that it applies to.
class Granularity {
 public:
  explicit Granularity(Node& node)
      : axis_(node.integer("axis", 1)),
        block_(bounded("block_size", node.integer("block_size", 0), 0)) {}

  Array operator()(const Array& figures, const Array& x) const {
    if (figures.size() == 1 && block_ == 0) return reshape(figures, {});
    const int along = axis_of(x, axis_);
    if (block_ == 0) return along_axis(figures, along, x.ndim());
    return take(figures, floor_divide(arange(0, x.shape(along)), block_), along);
  }

  [[nodiscard]] std::optional<Array> zero(const Inputs& in) const {
    if (in.find(2) == nullptr) return std::nullopt;
    return (*this)(in[2], in[0]);
  }

 private:
  std::int64_t axis_;
  std::int64_t block_;
};

const Array* address_of(const std::optional<Array>& array) { return array ? &*array : nullptr; }

std::optional<DType> output_type(Node& node) {
  const std::int64_t code = node.integer("output_dtype", 0);
  return code != 0 ? std::optional(element_type(code).dtype) : std::nullopt;
}

Kernel build_quantize(Node& node) {
  node.allow("saturate");  // it concerns the 8-bit floats
  return [lined_up = Granularity(node), dtype = output_type(node)](const Inputs& in) -> Outputs {
    const std::optional<Array> zero = lined_up.zero(in);
    return {quantize(in[0] / lined_up(in[1], in[0]), address_of(zero),
                     zero ? zero->dtype() : dtype.value_or(DType::u8))};
  };
}

Kernel build_dequantize(Node& node) {
  return [lined_up = Granularity(node), dtype = output_type(node)](const Inputs& in) -> Outputs {
    const Array scale = astype(lined_up(in[1], in[0]), dtype.value_or(in[1].dtype()));
    return {dequantized_weights(in[0], scale, address_of(lined_up.zero(in)))};
  };
}

Kernel build_dynamic_quantize(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array low = x.size() > 0 ? minimum(min(x), 0) : zeros({});
    const Array range = (x.size() > 0 ? maximum(max(x), 0) : zeros({})) - low;
    const Array scale = where(equal(range, 0), 1.0, range / 255.0);
    const Array zero = quantize(-low / scale, nullptr, DType::u8);
    return {quantize(x / scale, &zero, DType::u8), scale, zero};
  };
}

/// A figure for each row, given as a vector, shaped to broadcast against a matrix.
Array by_row(const Array& figures) {
  return figures.ndim() == 1 && figures.size() > 1 ? expand_dims(figures, {1}) : figures;
}

/// The sum over pieces of the depth, each short enough for `product` to be exact.
template <class Product>
Array in_exact_pieces(std::int64_t depth, std::int64_t step, const Product& product) {
  Array total = astype(product(0, step), DType::i32);
  for (std::int64_t first = step; first < depth; first += step) {
    total = total + astype(product(first, first + step), DType::i32);
  }
  return total;
}

Array integer_matmul(const Array& a, const Array* a_zero, const Array& b, const Array* b_zero) {
  const std::optional<Array> row_zero = a_zero ? std::optional(by_row(*a_zero)) : std::nullopt;
  const Array left = centred(a, address_of(row_zero));
  const Array right = centred(b, b_zero);
  const int depth_axis = b.ndim() == 1 ? 0 : -2;
  require_count("the depth of B", b.shape(depth_axis), a.shape(-1));
  return in_exact_pieces(a.shape(-1), exact_terms, [&](std::int64_t first, std::int64_t end) {
    return matmul(slice(left, -1, first, end), slice(right, depth_axis, first, end));
  });
}

Array integer_conv(const Convolution& convolve, const Array& x, const Array* x_zero,
                   const Array& weight, const Array* weight_zero) {
  require_rank(weight, 3);
  std::optional<Array> filter_zero;
  if (weight_zero != nullptr) filter_zero = along_axis(*weight_zero, 0, weight.ndim());
  const Array image = centred(x, x_zero);
  const Array filters = centred(weight, address_of(filter_zero));
  const std::int64_t depth = weight.shape(1);
  const std::int64_t step =
      exact_terms / std::max<std::int64_t>(span_size(weight, 2, weight.ndim()), 1);
  if (step >= depth) return astype(convolve(image, filters), DType::i32);
  if (step == 0 || x.shape(1) != depth) {
    return astype(convolve(astype(image, DType::f64), filters), DType::i32);
  }
  return in_exact_pieces(depth, step, [&](std::int64_t first, std::int64_t end) {
    return convolve(slice(image, 1, first, end), slice(filters, 1, first, end));
  });
}

Kernel build_matmul_integer(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {integer_matmul(in[0], in.find(2), in[1], in.find(3))};
  };
}

Kernel build_conv_integer(Node& node) {
  return [convolve = convolution_of(node)](const Inputs& in) -> Outputs {
    return {integer_conv(convolve, in[0], in.find(2), in[1], in.find(3))};
  };
}

/// From the sums of a QLinear operator, whose inputs are three of array, scale and zero.
Array requantize(const Array& sums, const Array& first_scale, const Array& second_scale,
                 const Inputs& in) {
  const Array factor = at_least_f32(first_scale) * at_least_f32(second_scale) / at_least_f32(in[6]);
  return quantize(astype(sums, DType::f32) * factor, &in[7], in[7].dtype());
}

Kernel build_linear_matmul(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {requantize(integer_matmul(in[0], &in[2], in[3], &in[5]), by_row(in[1]), in[4], in)};
  };
}

Kernel build_linear_conv(Node& node) {
  return [convolve = convolution_of(node)](const Inputs& in) -> Outputs {
    Array sums = integer_conv(convolve, in[0], &in[2], in[3], &in[5]);
    if (in.find(8) != nullptr) sums = sums + along_axis(in[8], 1, sums.ndim());
    return {requantize(sums, in[1], along_axis(in[4], 1, sums.ndim()), in)};
  };
}

/// Like the chains that it stands for, it leaves its input unrounded.
Kernel build_dynamic_matmul(Node& node) {
  std::optional<Array> known;
  if (node.constant_input(1) && node.constant_input(2) &&
      (node.constant_input(3) || !node.has_input(3))) {
    known = dequantized_weights(*node.constant_input(1), *node.constant_input(2),
                                node.constant_input(3));
  }
  return [known](const Inputs& in) -> Outputs {
    const Array y = matmul(in[0], known ? *known : dequantize(in[1], in[2], in.find(3)));
    return {in.find(4) != nullptr ? y + in[4] : y};
  };
}

constexpr Operator operators[] = {
    {"ConvInteger", build_conv_integer, 2, 4},
    {"DequantizeLinear", build_dequantize, 2, 3},
    {"DynamicQuantizeLinear", build_dynamic_quantize, 1, 1, 3},
    {"MatMulInteger", build_matmul_integer, 2, 4},
    {"QLinearConv", build_linear_conv, 8, 9},
    {"QLinearMatMul", build_linear_matmul, 8},
    {"QuantizeLinear", build_quantize, 2, 3},
    {"com.microsoft.DynamicQuantizeMatMul", build_dynamic_matmul, 3, 5},
};

}  // namespace

Array dequantize(const Array& x, const Array& scale, const Array* zero) {
  return astype(centred(x, zero) * scale, scale.dtype());
}

Array dequantized_weights(const Array& weights, const Array& scale, const Array* zero) {
  return transient_constant([=, zero = zero ? std::optional(*zero) : std::nullopt] {
    return dequantize(weights, scale, address_of(zero));
  });
}

std::span<const Operator> quantized_operators() { return operators; }

}  // namespace shoal::onnx
