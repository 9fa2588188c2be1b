#include "graph/model.h"

#include <algorithm>
#include <list>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/tape.h"
#include "graph/trace.h"

namespace shoal {
namespace {

struct Signature {
  const Backend* backend;
  std::vector<Layout> layouts;

  bool operator==(const Signature&) const = default;
};

}  // namespace

Array constant(const Array& x) {
  if (is_constant(x)) return x;
  const auto lock = evaluation_lock();
  const Node& source = Node::of(x);
  note_read(source);
  if (source.pending()) eval({x});
  return Node::constant_leaf(source.tensor);
}

Array deferred_constant(Shape shape, DType dtype, std::function<void(void*)> load) {
  const std::size_t bytes = element_count(shape) * size_of(dtype);
  return Node::constant_leaf(
      {Layout::dense(dtype, std::move(shape)), std::make_shared<Storage>(bytes, std::move(load))});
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

std::optional<Pieces> pieces_of(const Array& x) {
  // Short of 128 MiB, to leave room for padding.
  constexpr std::int64_t most_bytes = 120 << 20;
  const auto bytes = static_cast<std::int64_t>(x.size() * size_of(x.dtype()));
  if (!is_constant(x) || Node::of(x).uniform || bytes <= most_bytes) return std::nullopt;
  const auto lock = evaluation_lock();
  eval({x});
  const AxisOrder order = Node::of(x).tensor.layout.memory_order();
  const int axis = *std::ranges::find_if(order, [&](int each) { return x.shape(each) > 1; });
  return Pieces{axis, std::max<std::int64_t>(most_bytes / (bytes / x.shape(axis)), 1)};
}

/// The most recently used first.
struct CompiledFunction::Plans {
  static constexpr std::size_t most = 64;
  struct Entry {
    Signature signature;
    Plan plan;
    std::uint32_t draws;
  };
  std::list<Entry> entries;
};

CompiledFunction::CompiledFunction(ArrayFunction function, bool sizes_vary)
    : function_(std::move(function)), sizes_vary_(sizes_vary), plans_(std::make_unique<Plans>()) {}

CompiledFunction::~CompiledFunction() = default;

std::vector<Array> CompiledFunction::operator()(const std::vector<Array>& inputs) const {
  if (Trace::current() != nullptr || Tape::current() != nullptr ||
      std::ranges::any_of(inputs, Tape::watches)) {
    return function_(inputs);
  }

  const auto lock = evaluation_lock();
  eval(inputs);
  Signature signature{&Backend::of(current_device()), {}};
  for (const Array& input : inputs) signature.layouts.push_back(Node::of(input).tensor.layout);

  std::vector<Array> results;
  auto& entries = plans_->entries;
  const auto known = std::ranges::find(entries, signature, &Plans::Entry::signature);
  if (known != entries.end()) {
    entries.splice(entries.begin(), entries, known);
    std::vector<Array> parameters = inputs;
    if (known->draws > 0) parameters.push_back(reserve_draws(known->draws));
    for (Tensor& tensor : known->plan.run(parameters)) {
      results.push_back(Node::leaf(std::move(tensor)));
    }
    return results;
  }

  std::vector<Array> parameters;
  for (const Array& input : inputs) {
    Node::of(parameters.emplace_back(Node::leaf(Node::of(input).tensor))).traced = true;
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
    entries.push_front({std::move(signature), std::move(plan), trace.draws});
    if (entries.size() > Plans::most) entries.pop_back();
  }
  for (const Array& output : outputs) results.push_back(Node::leaf(Node::of(output).tensor));
  return results;
}

ArrayFunction compile(ArrayFunction function) {
  return [compiled = std::make_shared<CompiledFunction>(std::move(function), false)](
             const Arrays& inputs) { return (*compiled)(inputs); };
}

}  // namespace shoal
