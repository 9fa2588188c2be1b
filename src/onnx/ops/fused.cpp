// Activations and products that exporters and optimisers have fused with their neighbours.

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/activation.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

Kernel build_bias_gelu(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs { return {gelu(plus(in[0], in.find(1)))}; };
}

Kernel build_quick_gelu(Node& node) {
  return [alpha = node.real("alpha", 1.702)](const Inputs& in) -> Outputs {
    return {in[0] * sigmoid(in[0] * alpha)};
  };
}

/// An activation of the first input, times the second.
Kernel gated(Kernel activate) {
  return [activate = std::move(activate)](const Inputs& in) -> Outputs {
    if (in[0].shape() != in[1].shape()) {
      fail("the shapes {} and {} differ", to_string(in[0].shape()), to_string(in[1].shape()));
    }
    return {astype(call(activate, {at_least_f32(in[0])}) * in[1], in[0].dtype())};
  };
}

Kernel build_gelu_gate(Node& node) { return gated(kernel_like("Gelu", node)); }
Kernel build_swish_gate(Node& node) { return gated(kernel_like("Swish", node)); }

Activation activation_of(Node& node, ActivationParameters parameters) {
  if (!node.has("activation")) return std::identity();
  return activation_named(node.text("activation"), parameters);
}

Kernel build_fused_gemm(Node& node) {
  ActivationParameters parameters;
  if (node.has("activation_alpha")) parameters.alphas = {node.real("activation_alpha")};
  if (node.has("activation_beta")) parameters.betas = {node.real("activation_beta")};
  return [gemm = kernel_like("Gemm", node), activate = activation_of(node, parameters)](
             const Inputs& in) -> Outputs { return {activate(gemm(in)[0].array())}; };
}

Kernel build_fused_conv(Node& node) {
  ActivationParameters parameters;
  if (node.has("activation_params")) {
    for (const float value : node.reals("activation_params")) {
      (parameters.alphas.empty() ? parameters.alphas : parameters.betas).push_back(value);
    }
  }
  return [conv = kernel_like("Conv", node),
          activate = activation_of(node, parameters)](const Inputs& in) -> Outputs {
    return {activate(plus(conv(in)[0].array(), in.find(3)))};
  };
}

/// A depthwise convolution that carries the end of its input over to the next run.
Kernel build_causal_conv(Node& node) {
  const bool swish = node.choice<int>("activation", {"none", "silu", "swish"}) != 0;
  return [swish, dilation = bounded("dilation", node.integer("dilation", 1), 1)](
             const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (x.ndim() != 3 || in[1].ndim() != 3 || in[1].shape(0) != x.shape(1)) {
      fail("weights {} do not fit {}", to_string(in[1].shape()), to_string(x.shape()));
    }
    const std::int64_t history = (bounded("the kernel", in[1].shape(2), 1) - 1) * dilation;
    const Array past =
        in.find(3) != nullptr ? in[3] : zeros({x.shape(0), x.shape(1), history}, x.dtype());
    require_count("past_state", past.shape(-1), history);
    const Array whole = concatenate({past, x}, 2);
    const Array state = slice(whole, 2, x.shape(2), {});
    if (x.size() == 0) return {x, state};
    Array y = conv(at_least_f32(whole), in[1], {.dilation = {dilation}}, x.shape(1));
    if (in.find(2) != nullptr) y = y + per_channel(in[2], y);
    return {astype(swish ? y * sigmoid(y) : y, x.dtype()), state};
  };
}

/// Each row times the matrices that it picks, as in a mixture of experts.
Kernel build_grouped_matmul(Node& node) {
  return [transposed = node.flag("transB")](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (x.ndim() != 2 || in[1].ndim() != 3 || in[2].ndim() != 2 || in[2].shape(0) != x.shape(0)) {
      fail("rows {}, weights {} and groups {} do not match", to_string(x.shape()),
           to_string(in[1].shape()), to_string(in[2].shape()));
    }
    const Array matrices = transposed ? swapaxes(in[1], 1, 2) : in[1];
    const Array groups = checked_below(in[2], matrices.shape(0));
    const Array rows = at_least_f32(x);
    // A few rows fetch their matrices. Many are multiplied by all, which needs no wait for the
    // groups.
    const Array y = groups.size() < matrices.shape(0)
                        ? squeeze(matmul(expand_dims(rows, {1, 2}), take(matrices, groups, 0)), {2})
                        : take(as_matrix(matmul(rows, matrices), 2),
                               positions(groups, 0) + groups * x.shape(0), 0);
    return {astype(in.find(3) != nullptr ? y + take(in[3], groups, 0) : y, x.dtype())};
  };
}

constexpr Operator fused_rows[] = {
    {"CausalConvWithState", build_causal_conv, 2, 4, 2},
    {"GeGLU", build_gelu_gate, 2},
    {"GroupedMatMul", build_grouped_matmul, 3, 4},
    {"SwiGLU", build_swish_gate, 2},
    {"com.microsoft.BiasGelu", build_bias_gelu, 2},
    {"com.microsoft.FusedConv", build_fused_conv, 2, 4},
    {"com.microsoft.FusedGemm", build_fused_gemm, 2, 3},
    {"com.microsoft.Gelu", build_bias_gelu},
    {"com.microsoft.QuickGelu", build_quick_gelu},
};

}  // namespace

std::span<const Operator> fused_operators() { return fused_rows; }

}  // namespace shoal::onnx
