#include <shoal/array.h>

#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/trace.h"
#include "runtime/parallel.h"

namespace shoal {
namespace {

/// It lasts as long as `x`, since a dense tensor is never replaced.
const Tensor& dense_tensor(const Array& x) {
  Node& node = Node::of(x);
  if (node.is_final() && node.tensor.layout.is_dense()) return node.tensor;
  auto lock = planning_lock();
  if (node.pending() && !node.constant) compute_if_trivial(node);
  const auto is_dense = [&] {
    return node.dense || (!node.pending() && node.tensor.layout.is_dense());
  };
  if (!is_dense()) {
    lock.unlock();
    Tensor dense = evaluated(Node::make(primitive::Contiguous{}, x.dtype(), x.shape(), {x}));
    lock.lock();
    // Another thread may have come first, and be reading its own copy.
    if (!is_dense() && node.is_final()) node.dense = std::make_unique<Tensor>(dense);
    if (!is_dense()) node.settle(std::move(dense));
  }
  return node.dense ? *node.dense : node.tensor;
}

}  // namespace
namespace {

Array weak_scalar(Number number, DType dtype) {
  Array result = scalar_constant(number, dtype);
  Node::of(result).number = number;
  Node::of(result).weak = is_float(dtype);
  return result;
}

}  // namespace

Array Array::number(bool value) { return weak_scalar(value, DType::boolean); }
Array Array::number(std::int64_t value) { return weak_scalar(value, DType::i64); }
Array Array::number(std::uint64_t value) {
  const auto bits = static_cast<std::int64_t>(value);
  return bits >= 0 ? number(bits) : scalar_constant(bits, DType::u64);
}
Array Array::number(double value) { return weak_scalar(value, DType::f32); }

Array Array::from_bytes(std::span<const std::byte> bytes, Shape shape, DType dtype) {
  if (bytes.size() != element_count(shape) * size_of(dtype)) {
    fail("Array: {} values of {} do not fill the shape {}", bytes.size() / size_of(dtype),
         name_of(dtype), to_string(shape));
  }
  Memory memory = allocate_pooled(bytes.size());
  parallel_copy(static_cast<std::byte*>(memory.get()), bytes.data(), bytes.size());
  return wrap(std::move(memory), std::move(shape), dtype);
}

Array Array::wrap(std::shared_ptr<const void> data, Shape shape, DType dtype) {
  const std::size_t bytes = element_count(shape) * size_of(dtype);
  if (bytes == 0) data = allocate_exact(0);
  if (!data) fail("Array::wrap: the data is null");
  return Node::leaf(
      {Layout::dense(dtype, shape), std::make_shared<Storage>(bytes, std::move(data))});
}

DType Array::dtype() const { return node_->dtype; }
const Shape& Array::shape() const { return node_->shape; }
std::int64_t Array::shape(int axis) const { return shape()[normalize_axis("shape", axis, ndim())]; }
int Array::ndim() const { return static_cast<int>(node_->shape.size()); }
std::int64_t Array::size() const { return node_->size; }

std::span<const std::byte> Array::bytes() const {
  const AtWork at_work;
  note_read(*node_);
  const auto& [layout, storage] = dense_tensor(*this);
  return {storage->host() + layout.offset * size_of(dtype()), layout.bytes()};
}

const void* Array::typed_data(DType expected) const {
  if (expected != dtype()) {
    fail("values: the array holds {}, not {}", name_of(dtype()), name_of(expected));
  }
  return bytes().data();
}

Array Array::converted_to(DType target) const {
  if (target == dtype()) return *this;
  if (is_complex(target) != is_complex(dtype())) {
    fail("cannot read {} as {}: use astype, real or abs first", name_of(dtype()), name_of(target));
  }
  if (is_complex(target)) {
    const Array parts = from_bytes(bytes(), {2 * size()}, real_type(dtype()));
    return from_bytes(parts.converted_to(real_type(target)).bytes(), shape(), target);
  }
  if (node_->number) return scalar_constant(*node_->number, target);
  // The values are wanted on the host anyway, and a GPU may lack the target type.
  Array on_host = Node::constant_leaf(Node::of(from_bytes(bytes(), shape(), dtype())).tensor);
  return Node::make(primitive::Elementwise{Op::cast}, target, shape(), {std::move(on_host)});
}

void Array::require_one_element() const {
  if (size() != 1) fail("item: the shape {} has more or fewer than one value", to_string(shape()));
}

}  // namespace shoal
