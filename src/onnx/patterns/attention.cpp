// MatMul(Softmax(MatMul(query, key) + mask), value), scaled before the first product or after it.
// PyTorch also turns a softmax of NaN into zeros.

#include "graph/compiled.h"
#include "onnx/ops/operators.h"
#include "onnx/patterns/attention_operands.h"
#include "onnx/patterns/matcher.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

/// A value that may have been multiplied or divided by another.
struct Scaled {
  Slot value;
  Slot factor = omitted;
  bool divides = false;
};

Scaled scaled_at(const Matcher& match, Slot slot) {
  if (const auto quotient = match.binary(slot, "Div"))
    return {quotient->left, quotient->right, true};
  const auto product = match.binary(slot, "Mul");
  if (!product) return {slot};
  const bool swapped = match.constant(product->left) != nullptr;
  return swapped ? Scaled{product->right, product->left} : Scaled{product->left, product->right};
}

/// The inputs of the fused step.
enum Role : std::uint8_t { query, query_factor, key, key_factor, scores_factor, mask, value };

struct MatchedAttention {
  bool query_divides;
  bool key_divides;
  bool scores_divide;
  bool zero_if_undefined;
  std::int64_t axis;
  Kernel weigh;  ///< the model's own Softmax

  [[nodiscard]] Array attend(const Array& q, Array k, Array v, double scale,
                             const Array* added) const {
    std::optional<Array> mask = added != nullptr ? std::optional(*added) : std::nullopt;
    // Anything else may be broadcast in other ways.
    if (q.ndim() == 4 && v.ndim() == 4 && q.shape(0) == k.shape(0) && q.shape(0) == v.shape(0) &&
        q.shape(1) == k.shape(1)) {
      const Shape scores{q.shape(0), q.shape(1), q.shape(2), k.shape(2)};
      if (mask && broadcast_shapes("Add", scores, mask->shape()) == scores)
        mask = compact_mask(*mask);
      drop_repeated_heads(k, v);
    }
    return attention(q, k, v, {.scale = scale, .zero_if_undefined = zero_if_undefined}, mask);
  }

  Outputs operator()(const Inputs& in) const {
    // A factor that the shapes decide is a number by now.
    double scale = 1;
    const auto absorb = [&](Role factor, bool divides, const Array& x) {
      const Array* given = in.find(factor);
      if (given == nullptr) return true;
      if (x.dtype() != DType::f32) return false;
      if (!is_constant(*given) || given->size() != 1 || given->ndim() > x.ndim()) return false;
      scale *= divides ? 1 / given->item<double>() : given->item<double>();
      return true;
    };
    const auto apply = [&](Role factor, bool divides, const Array& x) {
      return absorb(factor, divides, x) ? x : divides ? x / in[factor] : x * in[factor];
    };
    const Array q = apply(query_factor, query_divides, in[query]);
    const Array k = apply(key_factor, key_divides, in[key]);
    const Array* added = in.find(mask);
    const bool matrices =
        q.ndim() > 1 && k.ndim() == q.ndim() && (added == nullptr || added->ndim() <= q.ndim());
    if (matrices && axis_of(q, axis) == q.ndim() - 1 && absorb(scores_factor, scores_divide, q)) {
      return {attend(q, untransposed(k), in[value], scale, added)};
    }
    Array scores = apply(scores_factor, scores_divide, matmul(q, k));
    if (scale != 1) scores = scores * scale;
    if (added != nullptr) scores = scores + *added;
    const Array weights = call(weigh, {scores});
    return {matmul(zero_if_undefined ? where(isnan(weights), 0, weights) : weights, in[value])};
  }
};

/// The `x` of Where(IsNaN(x), 0, x).
std::optional<Slot> without_nan(const Matcher& match, Slot slot) {
  const Step* choice = match.producer(slot, "Where");
  if (choice == nullptr || !match.equals(choice->inputs[1], 0) ||
      match.unary(choice->inputs[0], "IsNaN") != choice->inputs[2]) {
    return std::nullopt;
  }
  return choice->inputs[2];
}

}  // namespace

bool fuse_attention(const Matcher& match, Step& step) {
  const std::optional<Slot> guarded = without_nan(match, step.inputs[0]);
  const Step* weights =
      match.producer(guarded.value_or(step.inputs[0]), "Softmax", guarded ? 2 : 1);
  if (weights == nullptr) return false;
  Node node = match.node_of(*weights);
  const std::int64_t axis = node.integer("axis", node.opset() < 13 ? 1 : -1);

  const std::optional<Operands> sum = match.binary(weights->inputs[0], "Add");
  for (const auto [unmasked, added] :
       sum.value_or(Operands{weights->inputs[0], omitted}).both_ways()) {
    if (unmasked == omitted) continue;
    const Scaled scores = scaled_at(match, unmasked);
    const std::optional<Operands> product = match.binary(scores.value, "MatMul");
    if (!product) continue;
    const Scaled q = scaled_at(match, product->left);
    const Scaled k = scaled_at(match, product->right);
    step.inputs = {q.value, q.factor, k.value, k.factor, scores.factor, added, step.inputs[1]};
    step.kernel = MatchedAttention{q.divides,           k.divides, scores.divides,
                                   guarded.has_value(), axis,      weights->kernel};
    return true;
  }
  return false;
}

}  // namespace shoal::onnx
