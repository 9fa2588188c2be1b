#include "graph/replay.h"

#include <algorithm>

#include "graph/evaluate.h"
#include "graph/tape.h"
#include "graph/trace.h"

namespace shoal {
namespace {

std::int64_t& traces() {
  thread_local std::int64_t count = 0;
  return count;
}

}  // namespace

std::int64_t trace_count() { return traces(); }

std::vector<Array> Replay::operator()(Storages inputs) const {
  if (draws > 0) inputs.push_back(tensor_of(reserve_draws(draws)).storage);
  std::vector<Array> results;
  for (Tensor& tensor : plan.run(std::move(inputs))) {
    results.push_back(Node::leaf(std::move(tensor)));
  }
  return results;
}

Traced trace_and_run(const ArrayFunction& function, std::vector<Tensor> inputs, bool sizes_vary) {
  ++traces();
  std::vector<Array> parameters;
  for (Tensor& input : inputs) {
    Node::of(parameters.emplace_back(Node::leaf(std::move(input)))).traced = true;
  }
  Trace trace(sizes_vary);  // the function changes it, through Trace::current()
  const std::vector<Array> outputs = function(parameters);
  if (trace.random_key) parameters.push_back(*trace.random_key);
  Plan plan = evaluate(outputs, parameters);

  Traced traced;
  for (const Array& output : outputs) traced.results.push_back(Node::leaf(tensor_of(output)));
  if (trace.replayable) {
    plan.keep_outputs(outputs.size());
    traced.replay = {std::move(plan), trace.draws};
  }
  return traced;
}

Array row_major(const Array& x) {
  return Node::make(primitive::Contiguous{}, x.dtype(), x.shape(), {x});
}

bool may_replay(const std::vector<Array>& inputs) {
  return Trace::current() == nullptr && Tape::current() == nullptr &&
         std::ranges::none_of(inputs, Tape::watches);
}

}  // namespace shoal
