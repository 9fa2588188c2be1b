// What dynamic quantisation makes of a matmul or a convolution:
//
//   q, scale, zero = DynamicQuantizeLinear(x)
//   y = Cast(Product(q, weights, zero, weight zero) + Floor(bias / step)) * step,
//       where step = scale * weight scale
//
// It runs as one product of x itself. A matmul keeps its weights in 8 bits, and a CPU rounds each
// row of x on its own, which is closer than one scale for all and needs no pass over the whole. A
// convolution is in f32, with the weights dequantised, and so has the fast forms of f32.

#include <algorithm>

#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"
#include "onnx/patterns/matcher.h"

namespace shoal::onnx {
namespace {

/// The f32 bias, if `slot` is that in units of `step`.
std::optional<Slot> bias_at(const Matcher& match, Slot slot, Slot step) {
  const auto column = match.with_constant(slot, "Reshape");
  if (!column) return std::nullopt;
  const Shape shape = match.constant(column->right)->to_vector<std::int64_t>();
  if (shape.size() < 3 || shape[1] != -1 || std::ranges::count(shape, 1) + 1 != std::ssize(shape)) {
    return std::nullopt;
  }
  const auto whole = match.unary(column->left, "Cast");
  const auto exact = whole ? match.unary(*whole, "Floor") : std::nullopt;
  const auto quotient = exact ? match.binary(*exact, "Div") : std::nullopt;
  if (!quotient || quotient->right != step) return std::nullopt;
  return quotient->left;
}

bool fuse(Matcher& match, Step& step, Slot cast, Slot unit) {
  const auto scales = match.with_constant(unit, "Mul", Matcher::any_readers);
  std::optional<Slot> sums = match.unary(cast, "Cast");
  if (!scales || !sums) return false;
  Slot bias = omitted;
  if (const auto biased = match.binary(*sums, "Add")) {
    bias = bias_at(match, biased->right, unit).value_or(omitted);
    if (bias == omitted) return false;
    sums = biased->left;
  }
  const Step* conv = match.producer(*sums, "ConvInteger");
  const Step* product = conv != nullptr ? conv : match.producer(*sums, "MatMulInteger");
  if (product == nullptr || product->inputs.size() < 3 || (conv == nullptr && bias != omitted)) {
    return false;
  }
  const Step* rounding =
      match.producer(product->inputs[0], "DynamicQuantizeLinear", Matcher::any_readers);
  if (rounding == nullptr ||
      rounding->outputs != std::vector{product->inputs[0], scales->left, product->inputs[2]}) {
    return false;
  }

  const Slot zero = product->inputs.size() > 3 ? product->inputs[3] : omitted;
  const Array* weights = match.constant(product->inputs[1]);
  const Array* scale = match.constant(scales->right);
  const auto suits = [&](const Array* figures) {
    return figures != nullptr && figures->ndim() <= 1 &&
           (figures->size() == 1 || (conv == nullptr && figures->size() == weights->shape(-1)));
  };
  if (weights == nullptr || weights->ndim() < 2 || !suits(scale) || scale->dtype() != DType::f32 ||
      (zero != omitted && !suits(match.constant(zero)))) {
    return false;
  }
  const auto in_8_bits = [&] { return in_blocks(*weights, *scale, match.constant(zero)); };
  const std::vector sources{product->inputs[1], scales->right, zero};
  if (const auto matrix =
          conv == nullptr ? match.derived_matrix(sources, in_8_bits) : std::nullopt) {
    // Convolutions take most of such a model's time, so rounding would only cost it accuracy.
    const bool may_round = !match.has_operator("ConvInteger");
    step.kernel = [matrix = *matrix, may_round](const Inputs& in) -> Outputs {
      return {matrix.multiply(in[0], may_round)};
    };
    step.inputs = {rounding->inputs[0]};
    return true;
  }
  const Slot restored = match.derived(
      sources, [&] { return dequantized_weights(*weights, *scale, match.constant(zero)); });
  Node node = match.node_of(*product);
  step.kernel = find_operator(conv != nullptr ? "Conv" : "MatMul")->build(node);
  step.stores_input = conv != nullptr;
  step.inputs = {rounding->inputs[0], restored, bias};
  return true;
}

}  // namespace

bool fuse_quantized_product(Matcher& match, Step& step) {
  return fuse(match, step, step.inputs[0], step.inputs[1]) ||
         fuse(match, step, step.inputs[1], step.inputs[0]);
}

}  // namespace shoal::onnx
