// Builds a plan. plan_run.cpp runs it.

#include "graph/plan.h"

#include <map>

#include "backend/cpu/backend.h"
#include "platform/memory_pool.h"

namespace shoal {

Backend& Plan::backend() {
  if (backend_ == nullptr) backend_ = &choose_backend_();
  return *backend_;
}

Backend& Plan::Step::home() const { return kernel.writes_to_host ? cpu::backend() : *backend; }

int Plan::capture(std::shared_ptr<Storage> storage) {
  slots_.push_back(std::move(storage));
  return static_cast<int>(slots_.size()) - 1;
}

int Plan::add_parameter() { return parameters_.emplace_back(capture(nullptr)); }

/// Of a constant that is too large for the device, only the part that `value` views goes there.
Value Plan::within_binding(const Value& value) {
  Layout view = value.layout;
  std::int64_t first = view.offset;
  std::int64_t last = view.offset;
  for (int axis = 0; axis < view.rank(); ++axis) {
    (view.strides[axis] < 0 ? first : last) += (view.shape[axis] - 1) * view.strides[axis];
  }
  view.offset -= first;
  const auto size = static_cast<std::int64_t>(size_of(view.dtype));
  return {capture(part_of(captured(value.slot), first * size, (last - first + 1) * size)), view,
          true};
}

Plan::Step& Plan::add_step(std::string name, Launch& launch, const std::vector<Value>& inputs) {
  Step step{.kernel = {}, .backend = &backend(), .name = std::move(name)};
  launch.sizes_vary = sizes_vary_;
  launch.inputs.reserve(inputs.size());
  step.inputs.reserve(inputs.size());
  const auto add_input = [&](const Value& input) {
    launch.inputs.push_back({input.layout, input.constant});
    step.inputs.push_back(input.slot);
    if (step.shapes.size() < 2) step.shapes.push_back(input.layout.shape);
  };
  const auto limit = static_cast<std::size_t>(backend_->info().max_array_bytes);
  for (const Value& input : inputs) {
    if (input.constant && slots_[input.slot] && captured(input.slot).bytes() > limit) {
      add_input(within_binding(input));
    } else {
      add_input(input);
    }
  }
  for (const Layout& output : launch.outputs)
    step.outputs.push_back({capture(nullptr), output.bytes()});
  step.shapes.push_back(launch.output().shape);

  step.kernel = backend_->prepare(launch);
  if (!step.kernel.run) {
    step.backend = &cpu::backend();
    step.kernel = step.backend->prepare(launch);
  }
  return steps_.emplace_back(std::move(step));
}

Value Plan::add(std::string name, Launch::Work work, const std::vector<Value>& inputs,
                Layout output, Expression expression) {
  Launch launch{std::move(work), {}, {}, std::move(expression)};
  launch.outputs.push_back(output);
  return {add_step(std::move(name), launch, inputs).outputs[0].slot, launch.outputs[0]};
}

std::vector<Value> Plan::add(std::string name, Launch::Work work, const std::vector<Value>& inputs,
                             const std::vector<Layout>& outputs) {
  Launch launch{std::move(work), {}, outputs, {}};
  std::vector<Value> results;
  for (const Output& output : add_step(std::move(name), launch, inputs).outputs) {
    results.push_back({output.slot, outputs[results.size()]});
  }
  return results;
}

std::vector<Value> Plan::add_update(std::string name, Launch::Work work, const Value& target,
                                    const std::vector<Value>& inputs,
                                    std::vector<Layout> more_outputs) {
  const Layout output = Layout::dense(target.layout.dtype, target.layout.shape);
  more_outputs.insert(more_outputs.begin(), output);
  std::vector<Value> results = add(std::move(name), std::move(work), inputs, more_outputs);
  Step& step = steps_.back();
  step.target = target.slot;
  step.copy = step.backend->prepare(
      {work::Map{}, {{target.layout}}, {output}, {{{Op::input, output.dtype}}, {}}});
  return results;
}

void Plan::add_custom(std::string name, work::Custom work, const std::vector<Memory>& buffers,
                      const Dims& shape) {
  Step step{.kernel = backend().prepare({std::move(work), {}, {}, {}}),
            .backend = backend_,
            .name = std::move(name),
            .shapes = {shape}};
  for (const Memory& buffer : buffers)
    step.inputs.push_back(capture(std::make_shared<Storage>(0, *backend_, buffer)));
  steps_.push_back(std::move(step));
}

void Plan::keep_outputs(std::size_t count) {
  if (count == outputs_.size()) return;
  outputs_.resize(count);
  finish();
}

void Plan::finish() {
  find_last_reads();
  if (steps_.size() > 1) assign_blocks();
  if (backend_ != nullptr) backend_->compile();
}

void Plan::find_last_reads() {
  std::vector<bool> read_later(slots_.size());
  for (const Value& output : outputs_) read_later[output.slot] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    step->last_reads.clear();
    const auto note = [&](int slot) {
      if (!read_later[slot]) step->last_reads.push_back(slot);
      read_later[slot] = true;
    };
    for (const Output& output : step->outputs) note(output.slot);
    for (const int slot : step->inputs) note(slot);
    // After the inputs, so that it is the last in the list only if nothing else reads it.
    if (step->target != none) note(step->target);
  }
}

/// A result that stays inside the plan goes into a block that an earlier one has left. A run then
/// asks the pool for a few blocks, and its kernels meet the same buffers as last time.
void Plan::assign_blocks() {
  std::vector<bool> has_own_memory(slots_.size());
  for (const Value& output : outputs_) has_own_memory[output.slot] = true;
  for (const Step& step : steps_) {
    if (step.target != none)
      has_own_memory[step.target] = has_own_memory[step.outputs[0].slot] = true;
  }

  block_bytes_.clear();
  std::vector<int> block_of(slots_.size(), none);
  std::vector<Output*> last_in_block;
  std::multimap<std::size_t, int> free;
  for (Step& step : steps_) {
    for (Output& output : step.outputs) {
      output.is_last_in_block = false;
      if (has_own_memory[output.slot] || &step.home() != backend_) continue;
      // Among equals the newest comes first, and is likeliest to be in a cache.
      const auto fit = free.lower_bound(output.bytes);
      if (fit != free.end() && MemoryPool::suits(fit->first, output.bytes)) {
        output.block = free.extract(fit).mapped();
      } else {
        output.block = static_cast<int>(block_bytes_.size());
        block_bytes_.push_back(output.bytes);
        last_in_block.emplace_back();
      }
      block_of[output.slot] = output.block;
      last_in_block[output.block] = &output;
    }
    for (const int slot : step.last_reads) {
      if (block_of[slot] == none) continue;
      const std::size_t bytes = block_bytes_[block_of[slot]];
      free.emplace_hint(free.lower_bound(bytes), bytes, block_of[slot]);
    }
  }
  for (Output* output : last_in_block) output->is_last_in_block = true;
}

}  // namespace shoal
