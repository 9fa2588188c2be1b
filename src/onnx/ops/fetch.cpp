// Brings small values that a model waits for to the host.

#include <shoal/device.h>

#include <unordered_set>

#include "graph/evaluate.h"
#include "graph/schedule.h"
#include "graph/tape.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

constexpr std::int64_t small = 1 << 16;

/// Whether a few light steps make `x` from small arrays, of which at most one is only on the GPU.
/// Several values are often cut from one array, and then share one wait.
bool is_near_the_host(const Array& x) {
  constexpr std::size_t most_nodes = 32;
  const auto lock = planning_lock();
  std::unordered_set<const detail::Node*> seen;
  const Storage* to_download = nullptr;
  for (std::vector<const detail::Node*> open{&detail::Node::of(x)}; !open.empty();) {
    const detail::Node& node = *open.back();
    open.pop_back();
    if (node.constant || !seen.insert(&node).second) continue;
    if (seen.size() > most_nodes || node.size > small) return false;
    if (node.pending()) {
      if (is_product(node)) return false;
      for (const Array& input : node.inputs) open.push_back(&detail::Node::of(input));
    } else if (const Storage& storage = *node.tensor.storage; storage.needs_download()) {
      const bool is_another = to_download != nullptr && to_download != &storage;
      if (is_another || storage.bytes() > small * sizeof(float)) return false;
      to_download = &storage;
    }
  }
  return true;
}

}  // namespace

Array on_host_if_small(const Array& x) {
  if (x.size() > small || Tape::watches(x)) return x;
  if (!is_near_the_host(x)) return constant(x);
  const DeviceScope host(Device::open("cpu"));
  return constant(x);
}

}  // namespace shoal::onnx
