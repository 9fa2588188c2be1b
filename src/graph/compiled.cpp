#include "graph/compiled.h"

#include <algorithm>
#include <list>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/precision.h"
#include "graph/tape.h"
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
  const std::size_t bytes = element_count(shape) * size_of(dtype);
  return Node::constant_leaf(
      {Layout::dense(dtype, shape), std::make_shared<Storage>(bytes, std::move(load))});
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

/// The most recently used first.
class CompiledFunction::Plans {
 public:
  struct Entry {
    Signature signature;
    Plan plan;
    std::uint32_t draws;
  };

  std::shared_ptr<const Entry> find(const Signature& signature) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(entries_, signature, &Entry::signature);
    if (known == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, known);
    return *known;
  }

  void add(Entry entry) {
    constexpr std::size_t most = 64;
    std::shared_ptr<const Entry> oldest;
    const std::scoped_lock lock(mutex_);
    entries_.push_front(std::make_shared<Entry>(std::move(entry)));
    if (entries_.size() <= most) return;
    oldest = std::move(entries_.back());
    entries_.pop_back();
  }

 private:
  ForkAware<std::mutex> mutex_;
  std::list<std::shared_ptr<const Entry>> entries_;
};

CompiledFunction::CompiledFunction(ArrayFunction function, bool sizes_vary)
    : function_(std::move(function)), sizes_vary_(sizes_vary), plans_(std::make_unique<Plans>()) {}

CompiledFunction::~CompiledFunction() = default;

std::vector<Array> CompiledFunction::operator()(std::vector<Array> inputs) const {
  if (Trace::current() != nullptr || Tape::current() != nullptr ||
      std::ranges::any_of(inputs, Tape::watches)) {
    return function_(inputs);
  }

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

  std::vector<Array> results;
  if (const auto known = plans_->find(signature)) {
    if (known->draws > 0) storages.push_back(tensor_of(reserve_draws(known->draws)).storage);
    for (Tensor& tensor : known->plan.run(std::move(storages))) {
      results.push_back(Node::leaf(std::move(tensor)));
    }
    return results;
  }

  std::vector<Array> parameters;
  for (std::size_t at = 0; at < storages.size(); ++at) {
    Node::of(parameters.emplace_back(Node::leaf({signature.layouts[at], storages[at]}))).traced =
        true;
  }
  Trace trace(sizes_vary_);  // the function changes it, through Trace::current()
  std::vector<Array> outputs = function_(parameters);
  if (trace.random_key) parameters.push_back(*trace.random_key);
  // Outputs are usually read next, and their last copy is better planned here than on each read.
  for (Array& output : outputs) {
    output = Node::make(primitive::Contiguous{}, output.dtype(), output.shape(), {output});
  }
  Plan plan = evaluate(outputs, parameters);
  if (trace.replayable) {
    plan.keep_outputs(outputs.size());
    plans_->add({std::move(signature), std::move(plan), trace.draws});
  }
  for (const Array& output : outputs) results.push_back(Node::leaf(tensor_of(output)));
  return results;
}

ArrayFunction compile(ArrayFunction function) {
  return [compiled = std::make_shared<CompiledFunction>(std::move(function), false)](
             const Arrays& inputs) { return (*compiled)(inputs); };
}

}  // namespace shoal
