#include "graph/node.h"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "base/convert.h"
#include "base/error.h"
#include "graph/fold.h"
#include "graph/precision.h"
#include "graph/tape.h"
#include "graph/trace.h"
#include "graph/weak.h"

namespace shoal {
namespace {

int& gradients_being_recorded() {
  thread_local int count = 0;
  return count;
}

/// A loop that never reads a value would otherwise fill the memory with nodes. A trace or a tape
/// needs its whole graph, and so is left alone.
void evaluate_if_deep(const Array& x) {
  constexpr int deepest = 2048;
  const Node& node = Node::of(x);
  if (node.depth < deepest || node.traced || node.in_gradient || has_several_outputs(node)) return;
  if (Trace::current() == nullptr && Tape::current() == nullptr) eval({x});
}

}  // namespace

Node::RecordingGradient::RecordingGradient() { ++gradients_being_recorded(); }
Node::RecordingGradient::~RecordingGradient() { --gradients_being_recorded(); }

Node::~Node() {
  // A long chain would overflow the stack if each node destroyed the next.
  thread_local std::vector<Array>* queue = nullptr;
  if (queue != nullptr) {
    std::ranges::move(inputs, std::back_inserter(*queue));
    return;
  }
  queue = &inputs;
  while (!inputs.empty()) {
    const Array last = std::move(inputs.back());
    inputs.pop_back();
  }
  queue = nullptr;
}

Array Node::make(Primitive primitive, DType dtype, Shape shape, std::vector<Array> inputs) {
  // Past this, a result that outgrows its constant inputs, such as an outer product, is device
  // work.
  constexpr std::int64_t small_constant = 1 << 16;

  static std::atomic<std::uint64_t> made = 0;
  auto node = std::make_shared<Node>();
  node->serial = made.fetch_add(1, std::memory_order_relaxed);
  node->in_gradient = gradients_being_recorded() > 0;
  node->half = Narrowing::current().activations;
  node->dtype = dtype;
  node->size = element_count(shape);
  if (is_complex(dtype) && shape.size() == max_rank) {
    unsupported("a complex array has at most {} dimensions", max_rank - 1);
  }
  node->shape = std::move(shape);
  node->primitive = std::move(primitive);
  node->constant = true;
  node->uniform = !is_complex(dtype) &&
                  is_any_of<primitive::Elementwise, primitive::Reshape, primitive::Broadcast,
                            primitive::Transpose, primitive::Slice>(node->primitive);
  node->resized = is_any_of<primitive::Concatenate>(node->primitive) && tracing_varied_sizes();
  std::int64_t input_size = 0;
  int depth = 0;
  for (const Array& input : inputs) {
    evaluate_if_deep(input);
    const Node& source = of(input);
    depth = std::max<int>(depth, source.depth + 1);
    node->constant &= source.constant;
    node->uniform &= source.uniform;
    node->traced |= source.traced;
    node->mapped |= source.mapped;
    node->resized |= source.resized;
    input_size += source.uniform ? 1 : source.size;
  }
  // A table that is padded for each length must not change its kernels at a longer one.
  const std::int64_t allowance = node->resized ? 16 * small_constant : small_constant;
  node->constant &= node->uniform || node->size <= std::max(allowance, 2 * input_size);
  node->constant &= !has_several_outputs(*node);
  node->inputs = std::move(inputs);
  node->depth.store(depth, std::memory_order_relaxed);
  inherit_weakness(*node);
  if (node->constant) fold_if_small(*node);
  node->uniform = node->constant && !node->pending() && (node->uniform || node->size == 1);
  Array result(std::move(node));
  Tape::note(result);
  return result;
}

std::vector<Array> Node::make_several(Primitive primitive, int count, const Shape& shape,
                                      std::vector<Array> inputs) {
  const Array all = make(std::move(primitive), DType::f32, shape, std::move(inputs));
  std::vector<Array> outputs;
  outputs.reserve(count);
  for (int index = 0; index < count; ++index)
    outputs.push_back(make(primitive::Output{index}, DType::f32, shape, {all}));
  return outputs;
}

Array with_composition(Array fresh, Composition composition) {
  Node::of(fresh).composition = std::make_unique<Composition>(std::move(composition));
  return fresh;
}

Array Node::leaf(Tensor tensor) {
  auto node = std::make_shared<Node>();
  node->dtype = tensor.layout.dtype;
  node->shape = tensor.layout.shape;
  node->size = tensor.layout.size();
  node->tensor = std::move(tensor);
  return Array(std::move(node));
}

Array Node::constant_leaf(Tensor tensor) {
  Array result = leaf(std::move(tensor));
  Node& node = of(result);
  node.constant = true;
  node.uniform = node.size == 1 && !is_complex(node.dtype);
  return result;
}

Array scalar_constant(Number number, DType dtype) {
  auto data = visit_dtype(dtype, [&]<class T>(T) -> std::shared_ptr<const void> {
    return std::make_shared<T>(std::visit([](auto value) { return convert<T>(value); }, number));
  });
  return Node::constant_leaf(
      {Layout::dense(dtype, {}), std::make_shared<Storage>(size_of(dtype), std::move(data))});
}

}  // namespace shoal
