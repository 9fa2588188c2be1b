#include "graph/evaluate.h"

#include <algorithm>

#include "backend/cpu/backend.h"
#include "graph/fold.h"
#include "graph/planner.h"
#include "graph/trace.h"

namespace shoal {
namespace {

Backend& current_backend() { return Backend::of(current_device()); }

/// `lock` is released before the kernels run.
template <class Lock>
Plan evaluate_on(Backend& (*backend)(), Lock lock, std::span<const Array> roots,
                 std::span<const Array> parameters, bool sizes_vary) {
  Plan plan(backend);
  if (sizes_vary) plan.expect_other_sizes();
  const std::vector<Array> kept = write_plan(plan, roots, parameters);
  Storages given;
  for (const Array& parameter : parameters) {
    std::shared_ptr<Storage>& storage = Node::of(parameter).tensor.storage;
    given.push_back(Trace::current()->consumes_inputs ? std::move(storage) : storage);
  }
  lock.unlock();

  plan.finish();
  std::vector<Tensor> tensors = plan.run(std::move(given));

  // Dropping a recipe frees the nodes behind it, which need not hold up other threads.
  std::vector<std::vector<Array>> recipes;
  lock.lock();
  for (std::size_t index = 0; index < kept.size(); ++index) {
    Node& node = Node::of(kept[index]);
    if (node.pending()) recipes.push_back(node.settle(std::move(tensors[roots.size() + index])));
  }
  lock.unlock();
  return plan;
}

}  // namespace

std::unique_lock<ForkAware<std::recursive_mutex>> planning_lock() {
  // Never destroyed, because a static object's destructor may still compute.
  static auto* const mutex = new ForkAware<std::recursive_mutex>;
  return std::unique_lock(*mutex);
}

void evaluate_constants(std::span<const Array> roots) {
  auto lock = planning_lock();
  const std::vector<Array> constants = pending_constants(roots);
  if (!constants.empty()) evaluate_on(cpu::backend, std::move(lock), constants, {}, false);
}

Plan evaluate(std::span<const Array> roots, std::span<const Array> parameters) {
  evaluate_constants(roots);
  return evaluate_on(current_backend, planning_lock(), roots, parameters, tracing_varied_sizes());
}

void eval(const std::vector<Array>& arrays) {
  if (std::ranges::all_of(arrays, &Node::is_final, Node::of)) return;
  {
    const auto lock = planning_lock();
    bool needs_plan = false;
    for (const Array& array : arrays) {
      Node& node = Node::of(array);
      if (!node.pending()) continue;
      note_read(node);
      needs_plan = needs_plan || !compute_if_trivial(node);
    }
    if (!needs_plan) return;
  }
  evaluate(arrays);
}

Tensor tensor_of(const Array& x) {
  if (Node::of(x).is_final()) return Node::of(x).tensor;
  const auto lock = planning_lock();
  return Node::of(x).tensor;
}

Tensor evaluated(const Array& x) {
  eval({x});
  return tensor_of(x);
}

}  // namespace shoal
