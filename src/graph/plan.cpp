#include "graph/plan.h"

#include "backend/cpu/backend.h"
#include "core/statistics.h"

namespace shoal {
namespace {

/// "[2, 3] [3, 4] -> [2, 4]"
std::string describe(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) {
    text += &shape == &shapes.back() ? "-> " + to_string(shape) : to_string(shape) + ' ';
  }
  return text;
}

}  // namespace

int Plan::capture(std::shared_ptr<Storage> storage) {
  slots_.push_back(std::move(storage));
  return static_cast<int>(slots_.size()) - 1;
}

int Plan::add_parameter() { return parameters_.emplace_back(capture(nullptr)); }

/// Of a constant that is too large for the device, only the part that `value` views goes there.
Value Plan::within_binding(const Value& value) {
  const auto limit = static_cast<std::size_t>(backend_->info().max_array_bytes);
  if (!value.constant || !slots_[value.slot] || captured(value.slot).bytes() <= limit) return value;
  Layout view = value.layout;
  std::int64_t first = view.offset;
  std::int64_t last = view.offset;
  for (int axis = 0; axis < view.rank(); ++axis) {
    (view.strides[axis] < 0 ? first : last) += (view.shape[axis] - 1) * view.strides[axis];
  }
  view.offset -= first;
  const std::size_t size = size_of(view.dtype);
  return {capture(captured(value.slot).part(first * size, (last - first + 1) * size)), view, true};
}

Value Plan::add(std::string name, Launch::Work work, const std::vector<Value>& inputs,
                Layout output, Expression expression) {
  if (backend_ == nullptr) backend_ = &choose_backend_();
  Launch launch{std::move(work), {}, std::move(output), std::move(expression), sizes_vary_};
  Step step{{}, backend_, {}, capture(nullptr), {}, std::move(name), {}};
  for (const Value& given : inputs) {
    const Value input = within_binding(given);
    launch.inputs.push_back({input.layout, input.constant});
    step.inputs.push_back(input.slot);
    if (step.shapes.size() < 2) step.shapes.push_back(input.layout.shape);
  }
  step.shapes.push_back(launch.output.shape);

  step.kernel = backend_->prepare(launch);
  if (!step.kernel) {
    step.backend = &cpu::backend();
    step.kernel = step.backend->prepare(launch);
  }
  return {steps_.emplace_back(std::move(step)).output, std::move(launch.output)};
}

void Plan::finish() {
  std::vector<bool> read_later(slots_.size());
  for (const Value& output : outputs_) read_later[output.slot] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    for (const int slot : step->inputs) {
      if (!read_later[slot]) step->last_reads.push_back(slot);
      read_later[slot] = true;
    }
  }
  if (backend_ != nullptr) backend_->compile();
}

std::vector<Tensor> Plan::run(std::span<const Array> parameters) const {
  std::vector<std::shared_ptr<Storage>> slots = slots_;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    slots[parameters_[index]] = Node::of(parameters[index]).tensor.storage;
  }

  Statistics& totals = statistics();
  std::vector<Storage*> inputs;
  for (const Step& step : steps_) {
    inputs.clear();
    for (const int slot : step.inputs) inputs.push_back(slots[slot].get());
    const auto run_step = [&] { slots[step.output] = step.kernel(inputs); };
    if (totals.profiling) {
      step.backend->run_timed({step.name, describe(step.shapes), step.backend->info().id},
                              run_step);
    } else {
      run_step();
    }
    for (const int slot : step.last_reads) slots[slot].reset();
    ++totals.launches;
    if (step.backend != backend_) ++totals.cpu_fallbacks;
  }
  if (backend_ != nullptr) backend_->submit();

  std::vector<Tensor> results;
  results.reserve(outputs_.size());
  for (const Value& output : outputs_) results.push_back({output.layout, slots[output.slot]});
  return results;
}

}  // namespace shoal
