#include "graph/in_place.h"

#include <array>

#include "graph/evaluate.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

/// A smaller array is copied sooner than its update is planned alone.
constexpr std::size_t least_bytes_in_place = 256 << 10;

/// The array behind the pending views that keep the bytes of `x` in order. Null if `alone` and any
/// of them has another owner.
const Array* behind_views(const Array& x, bool alone) {
  const Node& node = Node::of(x);
  if (alone && Node::owners(x) > 1) return nullptr;
  const bool is_view =
      is_any_of<primitive::Reshape, primitive::AsPairs, primitive::FromPairs>(node.primitive);
  return node.pending() && is_view ? behind_views(node.inputs[0], alone) : &x;
}

/// The storage that a pending update would copy, if that is just its target in row-major order.
const std::shared_ptr<Storage>* target_storage(const Node& update, bool alone) {
  if (!update.pending() || !is_any_of<primitive::Update>(update.primitive) || update.constant ||
      update.traced) {
    return nullptr;
  }
  const Array* const behind = behind_views(update.inputs[0], alone);
  if (behind == nullptr) return nullptr;
  const Node& target = Node::of(*behind);
  if (target.pending() || target.constant) return nullptr;
  const auto& [layout, storage] = target.tensor;
  const bool fits = layout.is_dense() && layout.bytes() == storage->bytes() &&
                    layout.bytes() >= least_bytes_in_place && !storage->deferred_error();
  return fits ? &storage : nullptr;
}

}  // namespace

void update_in_place(const Array& result) {
  auto lock = planning_lock();
  // Held, since another thread may compute `result`, which then lets go of it.
  const Array updated = *behind_views(result, false);
  Node& update = Node::of(updated);
  if (target_storage(update, false) == nullptr) return;

  // The values may come from the target, and let go of it once they are computed.
  std::vector<Array> operands;
  for (const Array& input : std::span(update.inputs).subspan(1))
    operands.push_back(Node::make(primitive::Contiguous{}, input.dtype(), input.shape(), {input}));
  lock.unlock();
  eval(operands);

  // From here the lock keeps other threads from planning with the target.
  lock.lock();
  if (!update.pending()) return;
  std::ranges::copy(operands, update.inputs.begin() + 1);
  const std::shared_ptr<Storage>* const target = target_storage(update, true);
  if (target == nullptr || target->use_count() > 1) return;
  Backend& backend = Backend::of(current_device());
  const Memory memory = (*target)->donate(backend);
  if (!memory) return;

  const Tensor& values = Node::of(operands[0]).tensor;
  const Tensor& indices = Node::of(operands[1]).tensor;
  const int axis = std::get<primitive::Update>(update.primitive).axis;
  work::AroundAxis shape{1, update.shape[axis], 1};
  for (int other = 0; other < std::ssize(update.shape); ++other) {
    if (other != axis) (other < axis ? shape.outer : shape.inner) *= update.shape[other];
  }
  const Layout output = Layout::dense(update.dtype, update.shape);
  const Kernel kernel =
      backend.prepare({work::Update{shape}, {{values.layout}, {indices.layout}}, {output}, {}});
  backend.compile();
  SharedError error = either(values.storage->deferred_error(), indices.storage->deferred_error());
  error = either(std::move(error),
                 kernel.run(std::array{values.storage.get(), indices.storage.get()}, {&memory, 1}));
  update.settle({output, std::make_shared<Storage>(output.bytes(), backend, memory, error)});
  ++statistics().launches;
  backend.submit();
}

}  // namespace shoal
