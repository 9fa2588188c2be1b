#include "onnx/program.h"

#include <algorithm>

#include "core/context.h"
#include "core/error.h"

namespace shoal::onnx {

void Step::run(Values& values) const {
  in_context(label, [&] {
    Outputs results = kernel(Inputs(values, inputs));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i] == omitted) continue;
      if (i >= results.size()) fail("it has no output {}", i + 1);
      values[outputs[i]] = std::move(results[i]);
    }
  });
}

Program::Program(Values constants, std::vector<Step> steps, std::vector<Slot> inputs,
                 std::vector<Slot> outputs)
    : constants_(std::move(constants)), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
  // Going backwards, the first step to read a value is its last reader.
  std::vector<bool> needed(constants_.size());
  const auto is_needed = [&](Slot slot) { return slot != omitted && needed[slot]; };
  for (const Slot slot : outputs_) needed[slot] = true;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (std::ranges::none_of(step->outputs, is_needed)) continue;
    std::ranges::replace_if(step->outputs, std::not_fn(is_needed), omitted);
    std::vector<Slot> finished;
    for (const Slot slot : step->inputs) {
      if (slot == omitted || needed[slot]) continue;
      needed[slot] = true;
      finished.push_back(slot);
    }
    steps_.push_back({std::move(*step), std::move(finished)});
  }
  std::ranges::reverse(steps_);

  for (std::size_t slot = 0; slot < constants_.size(); ++slot) {
    if (!needed[slot]) constants_[slot] = {};
  }
}

Outputs Program::trace(const Values& inputs) const {
  if (inputs.size() != inputs_.size()) fail("a subgraph declares the wrong number of inputs");
  Values values = constants_;
  for (std::size_t i = 0; i < inputs.size(); ++i) values[inputs_[i]] = inputs[i];
  for (const auto& [step, finished] : steps_) {
    step.run(values);
    // The engine can neither fuse nor free an array that is still held.
    for (const Slot slot : finished) values[slot] = {};
  }
  return Inputs(values, outputs_).values_from(0);
}

}  // namespace shoal::onnx
