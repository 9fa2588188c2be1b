#include "graph/node.h"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "core/convert.h"
#include "core/error.h"
#include "graph/fold.h"
#include "graph/tape.h"
#include "graph/trace.h"
#include "graph/weak.h"

namespace shoal {
namespace {

int& gradients_being_recorded() {
  thread_local int count = 0;
  return count;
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
  for (const Array& input : inputs) {
    const Node& source = of(input);
    node->constant &= source.constant;
    node->uniform &= source.uniform;
    node->traced |= source.traced;
    node->resized |= source.resized;
    input_size += source.uniform ? 1 : source.size;
  }
  node->constant &= node->uniform || node->size <= std::max(small_constant, 2 * input_size);
  node->inputs = std::move(inputs);
  inherit_weakness(*node);
  if (node->constant) fold_if_small(*node);
  node->uniform = node->constant && !node->pending() && (node->uniform || node->size == 1);
  Array result(std::move(node));
  Tape::note(result);
  return result;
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
