#include "onnx/segmented_program.h"

#include <set>
#include <unordered_map>

#include "onnx/cuts.h"
#include "onnx/shape_memo.h"
#include "runtime/thread_mode.h"

namespace shoal::onnx {
namespace {

/// Some steps of `whole` as a program of their own, with only the slots that they use.
Program part_of(const Program& whole, const std::vector<int>& positions, std::vector<Slot> inputs,
                std::vector<Slot> outputs) {
  Values constants;
  std::unordered_map<Slot, Slot> numbers{{omitted, omitted}};
  const auto renumber = [&](std::vector<Slot>& slots) {
    for (Slot& slot : slots) {
      const auto [number, is_new] = numbers.emplace(slot, constants.size());
      if (is_new) constants.push_back(whole.constants()[slot]);
      slot = number->second;
    }
  };
  std::vector<Step> steps;
  for (const int at : positions) {
    Step& step = steps.emplace_back(whole.steps()[at]);
    renumber(step.inputs);
    renumber(step.outputs);
  }
  renumber(inputs);
  renumber(outputs);
  return {std::move(constants), std::move(steps), std::move(inputs), std::move(outputs)};
}

}  // namespace

SegmentedProgram::SegmentedProgram(const Program& program, const std::vector<bool>& reads,
                                   const std::vector<bool>& is_fixed, bool for_gpu)
    : program_(program) {
  // Each plan keeps its constants alive. A GPU has enough for the lengths that callers pad to. On
  // the CPU, planning is a small part of a run.
  const std::size_t most_plans = for_gpu ? 16 : 2;
  const std::vector<Cut> cuts = find_cuts(program, reads, is_fixed, for_gpu);
  links_.resize(cuts.size());
  // Going backwards, the first segment to read a value is its last reader.
  std::set<Slot> read_later(program.outputs().begin(), program.outputs().end());
  for (std::size_t at = cuts.size(); at-- > 0;) {
    Links& links = links_[at];
    links.runs_ahead = cuts[at].runs_ahead;
    std::set<Slot> known{omitted};
    for (const int position : cuts[at].steps) {
      const Step& step = program.steps()[position];
      for (const Slot slot : step.inputs) {
        if (!known.insert(slot).second || program.constants()[slot]) continue;
        links.inputs.push_back(slot);
        if (read_later.insert(slot).second) links.finished.push_back(slot);
      }
      for (const Slot slot : step.outputs) {
        known.insert(slot);
        if (read_later.contains(slot)) links.outputs.push_back(slot);
      }
    }
    segments_.emplace_front(part_of(program, cuts[at].steps, links.inputs, links.outputs),
                            most_plans);
  }
}

Outputs SegmentedProgram::run(const Values& inputs) const {
  Values values(program_.constants().size());
  for (const Slot slot : program_.outputs()) values[slot] = program_.constants()[slot];
  for (std::size_t i = 0; i < inputs.size(); ++i) values[program_.inputs()[i]] = inputs[i];
  ShapeMemo memo;
  for (std::size_t at = 0; at < links_.size(); ++at) {
    const Links& links = links_[at];
    Values given = Inputs(values, links.inputs).values_from(0);
    for (const Slot slot : links.finished) values[slot] = {};
    std::optional<RecordingAhead> ahead;
    if (links.runs_ahead) ahead.emplace();
    Outputs results = segments_[at].run(std::move(given), memo);
    for (std::size_t i = 0; i < results.size(); ++i) {
      values[links.outputs[i]] = std::move(results[i]);
    }
  }
  return Inputs(values, program_.outputs()).values_from(0);
}

}  // namespace shoal::onnx
