#include "graph/weak.h"

#include <algorithm>

namespace shoal {
namespace {

/// Whether it has a kernel for f64, and leaves the choice of type to its inputs.
bool keeps_weakness(const Primitive& kind) {
  using namespace primitive;
  if (const auto* elementwise = std::get_if<Elementwise>(&kind)) return elementwise->op != Op::cast;
  return is_any_of<Reshape, Broadcast, Transpose, Slice, Frames, AsPairs, FromPairs, Concatenate,
                   Take, Scatter, Update, Reduce, Scan, MatMul, Conv, Pool, Fourier>(kind);
}

/// A double form that is never computed never lets go of its inputs. So that a loop cannot fill the
/// memory with them, an array that would hold too much becomes a plain f32.
void attach(Node& node, Array values, std::span<const Array> inputs) {
  constexpr int deepest = 1000;
  constexpr std::size_t most_sources = 8;
  constexpr std::int64_t small_source = 1024;

  const bool is_folded = Node::of(values).uniform;
  DoubleForm form{std::move(values)};
  const auto hold = [&](const Node* source) {
    if (!source->constant && source->size > small_source &&
        std::ranges::find(form.sources, source) == form.sources.end()) {
      form.sources.push_back(source);
    }
  };
  if (inputs.empty()) hold(&Node::of(form.values));
  for (const Array& input : inputs) {
    const Node& source = Node::of(input);
    if (!source.weak) hold(&source);
    if (!source.double_form || is_folded) continue;
    form.depth = std::max(form.depth, source.double_form->depth + 1);
    std::ranges::for_each(source.double_form->sources, hold);
  }
  // As a statistic of an image would, when each step of a loop saves one.
  const auto dwarfs_it = [&](const Node* source) {
    return !is_inexact(source->dtype) && source->size > 64 * (node.size + small_source);
  };
  node.weak = form.depth < deepest && form.sources.size() <= most_sources &&
              std::ranges::none_of(form.sources, dwarfs_it);
  if (node.weak) node.double_form = std::make_unique<DoubleForm>(std::move(form));
}

}  // namespace

Array in_double(const Array& x) {
  const Node& node = Node::of(x);
  if (node.number) return weakened(scalar_constant(*node.number, DType::f64));
  return node.double_form ? node.double_form->values : x;
}

Array weakened(Array fresh) {
  Node::of(fresh).weak = true;
  return fresh;
}

Array weakened(Array fresh, Array values, std::span<const Array> inputs) {
  attach(Node::of(fresh), std::move(values), inputs);
  return fresh;
}

void inherit_weakness(Node& node) {
  if (!is_inexact(node.dtype) || std::ranges::any_of(node.inputs, is_typed_float) ||
      !keeps_weakness(node.primitive)) {
    return;
  }
  node.weak = true;
  if (is_double(node.dtype)) return;
  std::vector<Array> inputs;
  inputs.reserve(node.inputs.size());
  for (const Array& input : node.inputs)
    inputs.push_back(is_weak(input) ? in_double(input) : input);
  const DType dtype = is_complex(node.dtype) ? DType::complex128 : DType::f64;
  attach(node, Node::make(node.primitive, dtype, node.shape, std::move(inputs)), node.inputs);
}

}  // namespace shoal
