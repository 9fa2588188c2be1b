#include "graph/node.h"

#include <algorithm>
#include <iterator>

#include "core/convert.h"
#include "core/error.h"

namespace shoal {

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
  // Past this, a result that outgrows its constant inputs, such as a big `zeros`, is device work.
  constexpr std::int64_t small_constant = 1 << 16;

  auto node = std::make_shared<Node>();
  node->dtype = dtype;
  node->size = element_count(shape);
  if (is_complex(dtype) && shape.size() == max_rank) {
    unsupported("a complex array has at most {} dimensions", max_rank - 1);
  }
  node->shape = std::move(shape);
  node->primitive = std::move(primitive);
  node->constant = true;
  std::int64_t input_size = 0;
  for (const Array& input : inputs) {
    node->constant &= of(input).constant;
    node->traced |= of(input).traced;
    input_size += of(input).size;
  }
  node->constant &= node->size <= std::max(small_constant, 2 * input_size);
  node->inputs = std::move(inputs);
  return Array(std::move(node));
}

Array Node::leaf(Tensor tensor) {
  auto node = std::make_shared<Node>();
  node->dtype = tensor.layout.dtype;
  node->shape = tensor.layout.shape;
  node->size = tensor.layout.size();
  node->tensor = std::move(tensor);
  return Array(std::move(node));
}

Array scalar_constant(Number number, DType dtype) {
  auto data = visit_dtype(dtype, [&]<class T>(T) -> std::shared_ptr<const void> {
    return std::make_shared<T>(std::visit([](auto value) { return convert<T>(value); }, number));
  });
  Array result = Array::wrap(std::move(data), {}, dtype);
  Node::of(result).constant = true;
  return result;
}

}  // namespace shoal
