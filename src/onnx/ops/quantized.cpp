// The quantised operators, exactly as ONNX defines them. patterns/quantized.cpp and
// patterns/qdq.cpp find the usual chains of them, and run each as one product.

#include <algorithm>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "graph/compiled.h"
#include "onnx/ops/block_weights.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"

namespace shoal::onnx {
namespace {

/// So many products of two centred bytes add up exactly in f32.
constexpr std::int64_t exact_terms = (1 << 24) / (255 * 255);

auto granularity_of(Node& node) {
  return [axis = node.integer("axis", 1),
          block = bounded("block_size", node.integer("block_size", 0), 0)](const Array& x) {
    return Granularity(x.shape(), axis, block);
  };
}

Kernel build_quantize(Node& node) {
  const ElementType* chosen = find_type(node, "output_dtype");
  const ElementType* precision = find_type(node, "precision");
  return [=, granularity = granularity_of(node),
          saturate = node.flag("saturate", true)](const Inputs& in) -> Outputs {
    const Granularity parts = granularity(in[0]);
    const auto rounded = [&](const Array& x) {
      return precision != nullptr ? convert_to(x, *precision).array() : x;
    };
    const Array scaled = rounded(rounded(parts.split(in[0])) / rounded(parts.figures(in[1])));
    std::optional<Array> zero;
    if (in.find(2) != nullptr) zero = parts.figures(in[2]);
    const ElementType& type = chosen ? *chosen : zero ? in.value(2).type() : element_type(u8_code);
    return {{parts.join(quantize(scaled, address_of(zero), type, saturate).array()), type}};
  };
}

Kernel build_dequantize(Node& node) {
  return [granularity = granularity_of(node),
          chosen = find_type(node, "output_dtype")](const Inputs& in) -> Outputs {
    const ElementType& type = chosen != nullptr ? *chosen : in.value(1).type();
    if (type.bits < 16) fail("scales of {} need an 'output_dtype'", type.name);
    const auto expand = [&type, parts = granularity(in[0]), x = in[0], scale = at_least_f32(in[1]),
                         zero = copy_of(in.find(2))] {
      return astype(parts.dequantize(x, scale, zero), type.dtype);
    };
    return {{transient_constant(expand), type}};
  };
}

Kernel build_dynamic_quantize(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array low = x.size() > 0 ? minimum(min(x), 0) : zeros({});
    const Array range = (x.size() > 0 ? maximum(max(x), 0) : zeros({})) - low;
    const Array scale = where(equal(range, 0), 1.0, range / 255.0);
    const Value zero = quantize(-low / scale, nullptr, element_type(u8_code));
    return {quantize(x / scale, &zero.array(), zero.type()), scale, zero};
  };
}

/// A figure for each row, given as a vector, shaped to broadcast against a matrix.
Array by_row(const Array& figures) {
  return figures.ndim() == 1 && figures.size() > 1 ? expand_dims(figures, {1}) : figures;
}

/// The sum over pieces of the depth, each short enough for `product` to be exact.
template <class Product>
Array in_exact_pieces(std::int64_t depth, std::int64_t step, const Product& product) {
  limit_rounds("an exact product", ceil_div(depth, step));
  Array total = astype(product(0, step), DType::i32);
  for (std::int64_t first = step; first < depth; first += step) {
    total = total + astype(product(first, first + step), DType::i32);
  }
  return total;
}

Array zero_point(const Array* given, const Array& codes) {
  return given != nullptr ? *given : zeros({}, codes.dtype());
}

Array exact_matmul(const ByteOperands& given) {
  const Array row_zero = by_row(given.a_zero);
  const Array left = centred(given.a, &row_zero);
  const Array right = centred(given.b, &given.b_zero);
  const int depth_axis = right.ndim() == 1 ? 0 : -2;
  require_count("the depth of B", right.shape(depth_axis), left.shape(-1));
  return in_exact_pieces(left.shape(-1), exact_terms, [&](std::int64_t first, std::int64_t end) {
    return matmul(slice(left, -1, first, end), slice(right, depth_axis, first, end));
  });
}

Array exact_conv(const Convolution& convolve, const ByteOperands& given) {
  const Array& weight = given.b;
  const Array filter_zero = along_axis(given.b_zero, 0, weight.ndim());
  const Array image = centred(given.a, &given.a_zero);
  const Array filters = centred(weight, &filter_zero);
  const std::int64_t depth = weight.shape(1);
  const std::int64_t step =
      exact_terms / std::max<std::int64_t>(span_size(weight, 2, weight.ndim()), 1);
  if (step >= depth) return astype(convolve(image, filters), DType::i32);
  if (step == 0 || image.shape(1) != depth) {
    return astype(convolve(astype(image, DType::f64), filters), DType::i32);
  }
  return in_exact_pieces(depth, step, [&](std::int64_t first, std::int64_t end) {
    return convolve(slice(image, 1, first, end), slice(filters, 1, first, end));
  });
}

Array integer_conv(const Convolution& convolve, const Array& x, const Array* x_zero,
                   const Array& weight, const Array* weight_zero) {
  return byte_product({x, weight, zero_point(x_zero, x), zero_point(weight_zero, weight)},
                      convolve.window(x, weight), [convolve](const ByteOperands& given) {
                        return exact_conv(convolve, given);
                      });
}

Kernel build_matmul_integer(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {integer_matmul(in[0], in.find(2), in[1], in.find(3))};
  };
}

Kernel build_conv_integer(Node& node) {
  return [convolve = Convolution(node)](const Inputs& in) -> Outputs {
    return {integer_conv(convolve, in[0], in.find(2), in[1], in.find(3))};
  };
}

/// From the sums of a QLinear operator, whose inputs are three of array, scale and zero.
Value requantize(const Array& sums, const Array& first_scale, const Array& second_scale,
                 const Inputs& in) {
  const Array factor = at_least_f32(first_scale) * at_least_f32(second_scale) / at_least_f32(in[6]);
  return quantize(astype(sums, DType::f32) * factor, &in[7], in.value(7).type());
}

Kernel build_linear_matmul(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    // The elements may be 8-bit floats too.
    const Array zero = by_row(in[2]);
    const Array sums = is_float(in[0].dtype()) || is_float(in[3].dtype())
                           ? matmul(centred(in[0], &zero), centred(in[3], &in[5]))
                           : integer_matmul(in[0], &in[2], in[3], &in[5]);
    return {requantize(sums, by_row(in[1]), in[4], in)};
  };
}

Kernel build_linear_conv(Node& node) {
  return [convolve = Convolution(node)](const Inputs& in) -> Outputs {
    Array sums = integer_conv(convolve, in[0], &in[2], in[3], &in[5]);
    if (in.find(8) != nullptr) sums = sums + along_axis(in[8], 1, sums.ndim());
    return {requantize(sums, in[1], along_axis(in[4], 1, sums.ndim()), in)};
  };
}

/// Like the chains that it stands for, it rounds each row on its own, or not at all.
Kernel build_dynamic_matmul(Node& node) {
  std::optional<BlockMatrix> matrix;
  if (node.are_constants({1, 2, 3})) {
    matrix = in_blocks(*node.constant_input(1), *node.constant_input(2), node.constant_input(3));
  }
  return [matrix, weights = DequantizedInput(node, 1, 2, 3)](const Inputs& in) -> Outputs {
    return {plus(matrix ? matrix->multiply(in[0], true) : matmul(in[0], weights(in)), in.find(4))};
  };
}

Kernel build_matmul_to_float(Node& node) {
  std::optional<Array> known;
  if (node.are_constants({1, 5})) {
    known =
        transient_constant([b = *node.constant_input(1), zero = copy_of(node.constant_input(5))] {
          return centred(b, address_of(zero));
        });
  }
  return [known](const Inputs& in) -> Outputs {
    const Array sums =
        float_sums({in[0], in[1], zero_point(in.find(4), in[0]), zero_point(in.find(5), in[1])},
                   known, std::nullopt);
    return {plus(sums * (in[2] * in[3]), in.find(6))};
  };
}

constexpr Operator quantized_rows[] = {
    {"ConvInteger", build_conv_integer, 2, 4},
    {"DequantizeLinear", build_dequantize, 2, 3},
    {"DynamicQuantizeLinear", build_dynamic_quantize, 1, 1, 3},
    {"MatMulInteger", build_matmul_integer, 2, 4},
    {"QLinearConv", build_linear_conv, 8, 9},
    {"QLinearMatMul", build_linear_matmul, 8},
    {"QuantizeLinear", build_quantize, 2, 3},
    {"com.microsoft.DequantizeLinear", build_dequantize, 2, 3},
    {"com.microsoft.DynamicQuantizeMatMul", build_dynamic_matmul, 3, 5},
    {"com.microsoft.MatMulIntegerToFloat", build_matmul_to_float, 4, 7},
    {"com.microsoft.QuantizeLinear", build_quantize, 2, 3},
};

}  // namespace

Array integer_matmul(const Array& a, const Array* a_zero, const Array& b, const Array* b_zero) {
  return byte_product({a, b, zero_point(a_zero, a), zero_point(b_zero, b)}, std::nullopt,
                      exact_matmul);
}

std::span<const Operator> quantized_operators() { return quantized_rows; }

}  // namespace shoal::onnx
