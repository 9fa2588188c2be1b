#include "onnx/program.h"

#include <algorithm>

#include "base/context.h"
#include "base/dtype.h"
#include "base/error.h"
#include "graph/precision.h"
#include "graph/trace.h"
#include "onnx/ops/conversion.h"
#include "onnx/shape_memo.h"

namespace shoal::onnx {
namespace {

/// Gives a result that states no type that of the first input which is held in the same way. That
/// is ONNX's rule for all but the operators that change types, and those state theirs.
Value with_type(Value result, const Inputs& inputs) {
  const Array* array = result.find_array();
  if (array == nullptr || result.stated_type() != nullptr) return result;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Value* input = inputs.find_value(i);
    const ElementType* type = input != nullptr ? input->stated_type() : nullptr;
    if (type == nullptr) continue;
    if (type->dtype == DType::f16 && array->dtype() == DType::f32) return {*array, *type};
    if (type->dtype == array->dtype()) return {*array, *type};
  }
  return {*array, result.type()};
}

bool is_f16(const Value& value) {
  return value.find_array() != nullptr && value.array().dtype() == DType::f16;
}

bool is_declared_f16(const Value& value) {
  const ElementType* const type = value.stated_type();
  return is_f16(value) || (type != nullptr && type->dtype == DType::f16);
}

/// Runs `kernel` with its f16 inputs as f32.
Outputs run_in_f32(const Kernel& kernel, const Inputs& inputs) {
  Values wide(inputs.size());
  std::vector<Slot> slots(inputs.size(), omitted);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Value* input = inputs.find_value(i);
    if (input == nullptr) continue;
    wide[i] = is_f16(*input) ? unrounded(input->array(), input->type()) : *input;
    slots[i] = static_cast<Slot>(i);
  }
  return kernel(Inputs(wide, slots));
}

/// Counts the nodes and rounds within the outermost of these. Loops within loops multiply, so the
/// limit on each one's rounds does not bound them.
class Unrolling {
 public:
  Unrolling() {
    constexpr std::size_t most_steps = 2'000'000;
    Count& so_far = count();
    if (so_far.depth == 0) so_far.steps = 0;
    if (++so_far.steps > most_steps) unsupported("the model unrolls to over {} nodes", most_steps);
    ++so_far.depth;
  }
  ~Unrolling() { --count().depth; }
  Unrolling(const Unrolling&) = delete;
  Unrolling& operator=(const Unrolling&) = delete;

 private:
  struct Count {
    int depth = 0;
    std::size_t steps = 0;
  };

  static Count& count() {
    thread_local Count of_thread;
    return of_thread;
  }
};

}  // namespace

void Step::run(Values& values) const {
  const Unrolling unrolling;
  in_context(label, [&] {
    const Inputs given(values, inputs);
    const bool widens = !takes_f16 && std::ranges::any_of(inputs, [&](Slot slot) {
      return slot != omitted && is_f16(values[slot]);
    });
    // What the model computes in f16 may be kept so.
    std::optional<PrecisionScope> half;
    if (Narrowing::current().is_guarded && std::ranges::any_of(inputs, [&](Slot slot) {
          return slot != omitted && is_declared_f16(values[slot]);
        })) {
      half.emplace(Precision::f16);
    }
    Outputs results = widens ? run_in_f32(kernel, given) : kernel(given);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i] == omitted) continue;
      if (i >= results.size()) fail("it has no output {}", i + 1);
      values[outputs[i]] = with_type(std::move(results[i]), given);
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
    std::vector<Slot>& finished = finished_.emplace_back();
    for (const Slot slot : step->inputs) {
      if (slot == omitted || needed[slot]) continue;
      needed[slot] = true;
      finished.push_back(slot);
    }
    steps_.push_back(std::move(*step));
  }
  std::ranges::reverse(steps_);
  std::ranges::reverse(finished_);

  for (std::size_t slot = 0; slot < constants_.size(); ++slot) {
    if (!needed[slot]) constants_[slot] = {};
  }
}

Outputs Program::trace(const Values& inputs) const {
  ShapeMemo memo;
  return trace(inputs, memo);
}

Outputs Program::trace(const Values& inputs, ShapeMemo& memo, std::vector<bool>* reads) const {
  if (inputs.size() != inputs_.size()) fail("a subgraph declares the wrong number of inputs");
  const Unrolling unrolling;
  Values values = constants_;
  // Appending grows a list in place, and other runs must not see that.
  for (Value& value : values) {
    if (!value.is_sequence()) continue;
    const std::span<const Array> items = value.sequence();
    value = Value::of_sequence({items.begin(), items.end()}, value.stated_type());
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) values[inputs_[i]] = inputs[i];
  Trace* const watched = reads != nullptr ? Trace::current() : nullptr;
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    const Step& step = steps_[at];
    const int reads_before = watched != nullptr ? watched->reads : 0;
    if (step.signature.empty()) {
      step.run(values);
    } else {
      values[step.outputs[0]] = memo.find_or_run(step.signature, {values, step.inputs}, [&] {
        step.run(values);
        return values[step.outputs[0]];
      });
    }
    if (watched != nullptr) reads->push_back(watched->reads > reads_before);
    // The engine can neither fuse nor free an array that is still held.
    for (const Slot slot : finished_[at]) values[slot] = {};
  }
  return Inputs(values, outputs_).values_from(0);
}

}  // namespace shoal::onnx
