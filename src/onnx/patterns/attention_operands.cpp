#include "onnx/patterns/attention_operands.h"

#include <algorithm>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/tape.h"
#include "ops/common.h"

namespace shoal::onnx {
namespace {

/// None unless `x` is still to be computed by a `Kind`.
template <class Kind>
std::vector<Array> inputs_if(const Array& x) {
  const auto lock = planning_lock();
  const detail::Node& node = detail::Node::of(x);
  const bool is_match = node.pending() && is_any_of<Kind>(node.primitive) && !Tape::watches(x);
  return is_match ? node.inputs : std::vector<Array>();
}

/// What `x` was before any reshapes that kept its last two axes.
Array before_batch_reshapes(Array x) {
  for (std::vector<Array> inputs; !(inputs = inputs_if<primitive::Reshape>(x)).empty();) {
    const Array& source = inputs.front();
    if (source.ndim() < 2 || source.shape(-1) != x.shape(-1) || source.shape(-2) != x.shape(-2))
      break;
    x = source;
  }
  return x;
}

/// Of [batch, head, position, feature] that was [batch, group, copy, position, feature].
std::optional<Array> before_repeats(const Array& x) {
  const Array copies = before_batch_reshapes(x);
  const std::vector<Array> inputs = inputs_if<primitive::Broadcast>(copies);
  if (inputs.empty() || x.ndim() != 4 || copies.ndim() != 5) return std::nullopt;
  Shape shape = copies.shape();
  shape[2] = 1;
  if (inputs[0].shape() != shape || shape[0] != x.shape(0)) return std::nullopt;
  return squeeze(inputs[0], {2});
}

bool is_same_throughout(const Array& constant) {
  const std::span<const std::byte> bytes = constant.bytes();
  return std::ranges::equal(bytes.subspan(size_of(constant.dtype())),
                            bytes.first(bytes.size() - size_of(constant.dtype())));
}

/// Each array that was made compact, and its compact form.
using Compacted = std::vector<std::pair<Array, Array>>;

/// An array that broadcasts to the same values. What `x` computes once, it computes once too, so
/// that both take the same pipeline.
Array compacted(const Array& x, int depth, Compacted& known) {
  const detail::Node& node = detail::Node::of(x);
  for (const auto& [given, compact] : known) {
    if (&detail::Node::of(given) == &node) return compact;
  }
  if (x.size() <= 1 || depth == 0) return x;
  // A float may be the same throughout by chance, at one size.
  if (node.uniform || (node.constant && x.dtype() == DType::boolean &&
                       x.size() <= small_enough_to_fold && is_same_throughout(x))) {
    Array first = x;
    for (int axis = 0; axis < x.ndim(); ++axis) first = slice(first, axis, 0, 1);
    return first;
  }
  if (const auto inputs = inputs_if<primitive::Broadcast>(x); !inputs.empty()) {
    return compacted(inputs[0], depth - 1, known);
  }
  std::vector<Array> inputs = inputs_if<primitive::Elementwise>(x);
  Shape shape;
  for (Array& input : inputs) {
    input = compacted(input, depth - 1, known);
    shape = broadcast_shapes("mask", shape, input.shape());
  }
  if (inputs.empty() || element_count(shape) == x.size()) return x;
  return known
      .emplace_back(
          x, detail::Node::make(node.primitive, x.dtype(), std::move(shape), std::move(inputs)))
      .second;
}

}  // namespace

Array untransposed(const Array& x) {
  const Array inner = before_batch_reshapes(x);
  const std::vector<Array> inputs = inputs_if<primitive::Transpose>(inner);
  if (inputs.empty() || inner.ndim() != 3 ||
      std::get<primitive::Transpose>(detail::Node::of(inner).primitive).axes !=
          AxisOrder{0, 2, 1}) {
    return swapaxes(x, -1, -2);
  }
  Shape shape = x.shape();
  std::swap(shape.end()[-1], shape.end()[-2]);
  return reshape(before_batch_reshapes(inputs[0]), std::move(shape));
}

void drop_repeated_heads(Array& key, Array& value) {
  const std::optional<Array> keys = before_repeats(key);
  const std::optional<Array> values = before_repeats(value);
  if (!keys || !values || keys->shape(1) != values->shape(1) || key.shape(1) != value.shape(1))
    return;
  key = *keys;
  value = *values;
}

std::optional<Array> compact_mask(const Array& mask) {
  constexpr int deepest = 6;
  Compacted known;
  Array compact = compacted(mask, deepest, known);
  const bool is_zero =
      compact.size() == 1 && detail::Node::of(compact).constant && compact.item<double>() == 0;
  return is_zero ? std::nullopt : std::optional(std::move(compact));
}

}  // namespace shoal::onnx
