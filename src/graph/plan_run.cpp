#include <algorithm>

#include "base/fork.h"
#include "graph/plan.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

/// "[2, 3] [3, 4] -> [2, 4]"
std::string describe(const std::vector<Dims>& shapes) {
  std::string text;
  for (const Dims& shape : shapes) {
    text += &shape == &shapes.back() ? "-> " + to_string(shape) : to_string(shape) + ' ';
  }
  return text;
}

}  // namespace

/// What one run of a plan holds.
class Plan::Run {
 public:
  Run(const Plan& plan, Storages parameters)
      : plan_(plan), slots_(plan.slots_), blocks_(plan.block_bytes_.size()) {
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      slots_[plan.parameters_[index]] = std::move(parameters[index]);
    }
  }

  void take(const Step& step) {
    if (statistics().profiling) {
      step.backend->run_timed({step.name, describe(step.shapes), step.backend->info().id},
                              [&] { launch(step); });
    } else {
      launch(step);
    }
    for (const int slot : step.last_reads) slots_[slot].reset();
    if (step.backend != plan_.backend_) ++statistics().cpu_fallbacks;
  }

  [[nodiscard]] Tensor tensor_of(const Value& value) const {
    return {value.layout, slots_[value.slot]};
  }

 private:
  void launch(const Step& step) {
    SharedError error;
    inputs_.clear();
    for (const int slot : step.inputs) {
      error = either(std::move(error), inputs_.emplace_back(slots_[slot].get())->deferred_error());
    }
    if (step.target != none) {
      error = either(std::move(error), slots_[step.target]->deferred_error());
      outputs_.push_back(memory_to_update(step));
    }
    for (const Output& output : std::span(step.outputs).subspan(outputs_.size())) {
      outputs_.push_back(memory_for(step, output));
    }
    error = either(std::move(error), step.kernel.run(inputs_, outputs_));
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      const Output& output = step.outputs[at];
      slots_[output.slot] =
          std::make_shared<Storage>(output.bytes, step.home(), std::move(outputs_[at]), error);
    }
    outputs_.clear();
  }

  Memory memory_for(const Step& step, const Output& output) {
    if (output.block == none) return step.home().allocate(output.bytes);
    Memory& block = blocks_[output.block];
    if (!block) block = step.home().allocate(plan_.block_bytes_[output.block]);
    return output.is_last_in_block ? std::move(block) : block;
  }

  Memory memory_to_update(const Step& step) {
    const std::shared_ptr<Storage>& target = slots_[step.target];
    const std::size_t bytes = step.outputs[0].bytes;
    const bool is_last_use = std::ranges::count(step.last_reads, step.target) > 0 &&
                             std::ranges::count(step.inputs, step.target) == 0;
    // A view of part of a storage is smaller than it.
    if (is_last_use && target.use_count() == 1 && target->bytes() == bytes) {
      if (Memory donated = target->donate(step.home())) return donated;
    }
    Memory copy = step.home().allocate(bytes);
    step.copy.run(std::array{target.get()}, {&copy, 1});
    ++statistics().launches;
    return copy;
  }

  const Plan& plan_;
  Storages slots_;
  std::vector<Memory> blocks_;
  std::vector<Storage*> inputs_;
  std::vector<Memory> outputs_;
};

std::vector<Tensor> Plan::run(Storages parameters) const {
  const AtWork at_work;
  Run run(*this, std::move(parameters));
  for (const Step& step : steps_) run.take(step);
  statistics().launches += std::ssize(steps_);
  if (backend_ != nullptr) backend_->submit();

  std::vector<Tensor> results;
  results.reserve(outputs_.size());
  for (const Value& output : outputs_) results.push_back(run.tensor_of(output));
  return results;
}

}  // namespace shoal
