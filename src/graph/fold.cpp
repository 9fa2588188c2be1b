#include "graph/fold.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "backend/cpu/functions.h"
#include "backend/cpu/strided.h"
#include "graph/evaluate.h"
#include "graph/lower.h"
#include "runtime/indices.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

const Tensor& stored(const Array& array) { return Node::of(array).tensor; }

const std::byte* first_of(const Tensor& tensor) {
  return tensor.storage->host() + tensor.layout.offset * size_of(tensor.layout.dtype);
}

/// A dense tensor whose bytes `fill` writes.
template <class Fill>
Tensor filled(DType dtype, const Dims& shape, const Fill& fill) {
  Layout layout = Layout::dense(dtype, shape);
  const std::size_t bytes = layout.bytes();
  Memory memory = allocate_exact(bytes);
  fill(static_cast<std::byte*>(memory.get()));
  return {layout, std::make_shared<Storage>(bytes, std::move(memory))};
}

Tensor dense(Tensor view) {
  if (view.layout.is_dense()) return view;
  return filled(view.layout.dtype, view.layout.shape, [&](std::byte* output) {
    cpu::gather(view.layout.collapsed(), first_of(view), 0, view.layout.size(), output);
  });
}

Tensor apply(Op op, const Node& node) {
  const Dims shape = node.uniform ? Dims() : Dims(node.shape);
  std::array<Tensor, 3> operands;
  std::array<cpu::Argument, 3> arguments{};
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    Tensor operand = stored(node.inputs[index]);
    if (!node.uniform && operand.layout.shape != shape) {
      operand.layout = operand.layout.broadcast(shape);
    }
    operands.at(index) = node.uniform ? std::move(operand) : dense(std::move(operand));
    arguments.at(index) = {first_of(operands.at(index))};
  }
  Tensor result = filled(node.dtype, shape, [&](std::byte* output) {
    cpu::find_function(op, node.inputs.back().dtype(), node.dtype)(output, arguments.data(),
                                                                   node.uniform ? 1 : node.size);
  });
  if (shape != node.shape) result.layout = result.layout.broadcast(node.shape);
  return result;
}

std::int64_t count_before(const Dims& shape, int axis) {
  return std::reduce(shape.begin(), shape.begin() + axis, std::int64_t{1}, std::multiplies());
}

Tensor join(int axis, const Node& node) {
  const std::int64_t rows = count_before(node.shape, axis);
  const std::size_t size = size_of(node.dtype);
  return filled(node.dtype, node.shape, [&](std::byte* output) {
    for (const Array& part : node.inputs) {
      const std::int64_t width = part.size() / rows;
      cpu::copy_rows(output, node.size / rows, first_of(dense(stored(part))), width, 1, rows, width,
                     size);
      output += width * size;
    }
  });
}

Tensor pick(int axis, const Node& node) {
  const Tensor source = dense(stored(node.inputs[0]));
  const Tensor given = dense(stored(node.inputs[1]));
  const std::int64_t length = source.layout.shape[axis];
  const std::vector<std::int64_t> indices = checked_indices(*given.storage, given.layout, length);
  const std::int64_t rows = count_before(source.layout.shape, axis);
  const std::size_t bytes = source.layout.bytes() / rows / length;
  return filled(node.dtype, node.shape, [&](std::byte* output) {
    const std::byte* const first = first_of(source);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const std::int64_t index : indices) {
        std::memcpy(output, first + (row * length + index) * bytes, bytes);
        output += bytes;
      }
    }
  });
}

bool is_view(const Node& node) {
  return is_any_of<primitive::Reshape, primitive::Slice, primitive::Transpose,
                   primitive::Broadcast>(node.primitive);
}

std::optional<Tensor> folded(const Node& node) {
  const Primitive& primitive = node.primitive;
  if (const auto* elementwise = std::get_if<primitive::Elementwise>(&primitive)) {
    return apply(elementwise->op, node);
  }
  if (const auto* concatenate = std::get_if<primitive::Concatenate>(&primitive)) {
    return join(concatenate->axis, node);
  }
  if (const auto* take = std::get_if<primitive::Take>(&primitive)) return pick(take->axis, node);

  const Tensor& x = stored(node.inputs.front());
  if (std::optional<Layout> view = view_of(node, x.layout)) return Tensor{*view, x.storage};
  if (!std::holds_alternative<primitive::Reshape>(primitive)) return std::nullopt;
  return Tensor{Layout::dense(node.dtype, node.shape), dense(x).storage};
}

}  // namespace

void fold_if_small(Node& node) {
  const auto is_small = [](const Node& each) {
    return each.size > 0 && (each.uniform || each.size <= small_enough_to_fold) &&
           !is_complex(each.dtype);
  };
  const auto is_ready = [&](const Array& input) {
    const Node& source = Node::of(input);
    // Only a uniform result is spared from reading all of a uniform input.
    return is_small(source) && source.is_final() &&
           (node.uniform || source.size <= small_enough_to_fold);
  };
  if (!is_small(node) || !std::ranges::all_of(node.inputs, is_ready)) return;
  if (std::optional<Tensor> tensor = folded(node)) node.settle(std::move(*tensor));
}

bool compute_if_trivial(Node& node) {
  constexpr int longest_chain = 8;
  if (node.depth > longest_chain || node.size == 0 || is_complex(node.dtype)) return false;
  if (node.inputs.size() == 1 && !is_any_of<primitive::Elementwise>(node.primitive)) {
    Node& source = Node::of(node.inputs[0]);
    if (!is_view(node) || (source.pending() && !(is_view(source) && compute_if_trivial(source))))
      return false;
    std::optional<Layout> view = view_of(node, source.tensor.layout);
    if (view) node.settle({*view, source.tensor.storage});
    return view.has_value();
  }
  const auto is_at_hand = [](const Array& input) {
    return !Node::of(input).pending() && stored(input).storage->is_on_host();
  };
  if (node.size > small_enough_to_fold || !is_any_of<primitive::Elementwise>(node.primitive) ||
      !std::ranges::all_of(node.inputs, is_at_hand) || statistics().profiling ||
      !Backend::of(current_device()).is_host()) {
    return false;
  }
  node.settle(apply(std::get<primitive::Elementwise>(node.primitive).op, node));
  ++statistics().launches;
  return true;
}

}  // namespace shoal
