// What ONNX Runtime's static quantiser writes: an operator between dequantising its inputs and
// quantising its result. An array is followed by its scale and its zero point.

#include "base/error.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"

namespace shoal::onnx {
namespace {

Array restored(const Inputs& in, std::size_t first) {
  return dequantize(in[first], in[first + 1], in.find(first + 2));
}

/// In the type of the input `like`, by the scale at `scale` and the zero point after it.
Outputs requantized(const Array& y, const Inputs& in, std::size_t scale, std::size_t like) {
  return {quantize(y / in[scale], in.find(scale + 1), in.value(like).type())};
}

Kernel quantized_unary(Kernel plain) {
  return [plain = std::move(plain)](const Inputs& in) {
    return requantized(call(plain, {restored(in, 0)}), in, 3, 0);
  };
}

Kernel build_quantized_sigmoid(Node& node) { return quantized_unary(kernel_like("Sigmoid", node)); }
Kernel build_quantized_leaky_relu(Node& node) {
  return quantized_unary(kernel_like("LeakyRelu", node));
}

Kernel pool(std::string_view name, Node& node) {
  if (node.flag("channels_last")) unsupported("channels_last is not supported");
  return quantized_unary(kernel_like(name, node));
}

Kernel build_quantized_average_pool(Node& node) { return pool("AveragePool", node); }
Kernel build_quantized_global_pool(Node& node) { return pool("GlobalAveragePool", node); }

Kernel build_quantized_softmax(Node& node) {
  const bool joins_axes = node.integer("opset") < 13;
  return quantized_unary(
      [joins_axes, axis = node.integer("axis", -1)](const Inputs& in) -> Outputs {
        const int along = axis_of(in[0], axis);
        if (!joins_axes) return {softmax(in[0], along)};
        return {reshape(softmax(as_matrix(in[0], along)), in[0].shape())};
      });
}

template <Array (*function)(const Array&, const Array&)>
Kernel quantized_binary(Node& /*node*/) {
  return [](const Inputs& in) {
    return requantized(function(restored(in, 0), restored(in, 3)), in, 6, 0);
  };
}

Kernel build_quantized_where(Node& /*node*/) {
  return [](const Inputs& in) {
    return requantized(where(in[0], restored(in, 1), restored(in, 4)), in, 7, 1);
  };
}

Kernel build_quantized_concat(Node& node) {
  return [axis = node.integer("axis")](const Inputs& in) {
    std::vector<Array> parts;
    for (std::size_t first = 2; first < in.size(); first += 3) parts.push_back(restored(in, first));
    return requantized(concatenate(parts, axis_of(parts[0], axis)), in, 0, 2);
  };
}

/// Without a scale for the result, that stays a float.
Kernel build_quantized_gemm(Node& node) {
  return [alpha = node.real("alpha", 1), turn_a = node.flag("transA"),
          turn_b = node.flag("transB")](const Inputs& in) -> Outputs {
    const Array sums = integer_matmul(turn_a ? transpose(in[0]) : in[0], in.find(2),
                                      turn_b ? transpose(in[3]) : in[3], in.find(5));
    const Array y = astype(plus(sums, in.find(6)), DType::f32) * (in[1] * in[4] * alpha);
    return in.find(7) != nullptr ? requantized(y, in, 7, 8) : Outputs{y};
  };
}

constexpr Operator requantized_rows[] = {
    {"com.microsoft.QGemm", build_quantized_gemm, 5, 9},
    {"com.microsoft.QLinearAdd", quantized_binary<add>, 2, 8},
    {"com.microsoft.QLinearAveragePool", build_quantized_average_pool, 2, 5},
    {"com.microsoft.QLinearConcat", build_quantized_concat, 4, any_number},
    {"com.microsoft.QLinearGlobalAveragePool", build_quantized_global_pool, 5},
    {"com.microsoft.QLinearLeakyRelu", build_quantized_leaky_relu, 2, 5},
    {"com.microsoft.QLinearMul", quantized_binary<multiply>, 2, 8},
    {"com.microsoft.QLinearSigmoid", build_quantized_sigmoid, 2, 5},
    {"com.microsoft.QLinearSoftmax", build_quantized_softmax, 2, 5},
    {"com.microsoft.QLinearWhere", build_quantized_where, 9},
};

}  // namespace

std::span<const Operator> requantized_operators() { return requantized_rows; }

}  // namespace shoal::onnx
