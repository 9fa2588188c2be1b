#include "graph/compiled.h"

#include <algorithm>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/plan_cache.h"
#include "graph/precision.h"
#include "graph/read_ahead.h"
#include "graph/replay.h"
#include "graph/trace.h"

namespace shoal {
namespace {

struct Signature {
  const Backend* backend;
  Narrowing narrowing;
  std::vector<Layout> layouts;

  bool operator==(const Signature&) const = default;
};

}  // namespace

Array constant(const Array& x) {
  if (is_constant(x)) return x;
  note_read(Node::of(x));
  return Node::constant_leaf(evaluated(x));
}

Array deferred_constant(const Shape& shape, DType dtype, std::function<void(void*)> load) {
  const std::size_t bytes = Layout::dense(dtype, {element_count(shape)}).bytes();
  auto storage = std::make_shared<Storage>(bytes, std::move(load));
  DeferredWeights::collect(storage, dtype);
  return Node::constant_leaf({Layout::dense(dtype, shape), std::move(storage)});
}

Array transient_constant(std::function<Array()> compute) {
  Array recorded = compute();
  if (recorded.size() <= small_enough_to_fold || !is_constant(recorded)) return recorded;
  return deferred_constant(recorded.shape(), recorded.dtype(),
                           [compute = std::move(compute)](void* data) {
                             const Array values = compute();
                             std::ranges::copy(values.bytes(), static_cast<std::byte*>(data));
                           });
}

bool is_constant(const Array& x) { return Node::of(x).constant; }

std::optional<Pieces> pieces_of(const Array& x, const Capabilities& capabilities) {
  const auto bytes = static_cast<std::int64_t>(x.size() * size_of(x.dtype()));
  if (!is_constant(x) || Node::of(x).uniform || bytes <= capabilities.weight_bytes)
    return std::nullopt;
  const AxisOrder order = evaluated(x).layout.memory_order();
  const int axis = *std::ranges::find_if(order, [&](int each) { return x.shape(each) > 1; });
  return Pieces{axis,
                std::max<std::int64_t>(capabilities.weight_bytes / (bytes / x.shape(axis)), 1)};
}

Composition in_pieces(const Array& weights,
                      std::function<Array(const std::vector<Array>&, Pieces)> compose) {
  return {[weights](const Capabilities& device) { return !pieces_of(weights, device); },
          [weights, compose = std::move(compose)](const std::vector<Array>& inputs,
                                                  const Capabilities& device) {
            return compose(inputs, pieces_of(weights, device).value());
          }};
}

class CompiledFunction::Plans : public PlanCache<Signature, Replay> {
 public:
  Plans() : PlanCache(most) {}

 private:
  static constexpr std::size_t most = 64;
};

CompiledFunction::CompiledFunction(ArrayFunction function, bool sizes_vary)
    : function_(std::move(function)), sizes_vary_(sizes_vary), plans_(std::make_unique<Plans>()) {}

CompiledFunction::~CompiledFunction() = default;

std::vector<Array> CompiledFunction::operator()(std::vector<Array> inputs) const {
  if (!may_replay(inputs)) return function_(inputs);

  const AtWork at_work;
  eval(inputs);
  Signature signature{&Backend::of(current_device()), Narrowing::current(), {}};
  Storages storages;
  for (const Array& input : inputs) {
    Tensor tensor = tensor_of(input);
    signature.layouts.push_back(tensor.layout);
    storages.push_back(std::move(tensor.storage));
  }
  inputs.clear();
  if (const auto known = plans_->find(signature)) return (*known)(std::move(storages));

  std::vector<Tensor> tensors;
  for (std::size_t at = 0; at < storages.size(); ++at) {
    tensors.push_back({signature.layouts[at], std::move(storages[at])});
  }
  // Outputs are usually read next, and their last copy is better planned here than on each read.
  const auto with_dense_outputs = [&](const std::vector<Array>& parameters) {
    std::vector<Array> outputs = function_(parameters);
    for (Array& output : outputs) output = row_major(output);
    return outputs;
  };
  Traced traced = trace_and_run(with_dense_outputs, std::move(tensors), sizes_vary_);
  if (traced.replay) plans_->add(std::move(signature), std::move(*traced.replay));
  return std::move(traced.results);
}

ArrayFunction compile(ArrayFunction function) {
  return [compiled = std::make_shared<CompiledFunction>(std::move(function), false)](
             const Arrays& inputs) { return (*compiled)(inputs); };
}

}  // namespace shoal
