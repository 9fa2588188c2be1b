#include "onnx/patterns/matcher.h"

#include <algorithm>
#include <cmath>

#include "base/dtype.h"

namespace shoal::onnx {

Matcher::Matcher(Draft& draft, Importer& importer)
    : draft_(draft),
      importer_(importer),
      producers_(draft.constants.size()),
      readers_(draft.constants.size()) {
  for (const Step& step : draft.steps) {
    if (!step.outputs.empty() && step.outputs[0] != omitted) producers_[step.outputs[0]] = &step;
    for (const Slot slot : step.inputs) {
      if (slot != omitted) ++readers_[slot];
    }
  }
  for (const Slot slot : draft.outputs) ++readers_[slot];
}

const Step* Matcher::producer(Slot slot, std::string_view type, int readers) const {
  const Step* step = producers_[slot];
  const bool fits = step != nullptr && draft_.nodes[step - draft_.steps.data()]->op_type == type &&
                    (readers == any_readers || readers_[slot] == readers);
  return fits ? step : nullptr;
}

bool Matcher::has_operator(std::string_view type) const {
  return std::ranges::find(draft_.nodes, type, &NodeProto::op_type) != draft_.nodes.end();
}

const Step* Matcher::folded_dequantization(Slot slot) const {
  const auto found = draft_.dequantized.find(slot);
  return slot != omitted && found != draft_.dequantized.end() ? &found->second.first : nullptr;
}

Node Matcher::node_of(const Step& step) const {
  const NodeProto* proto = folded_dequantization(step.outputs[0]) != nullptr
                               ? draft_.dequantized.at(step.outputs[0]).second
                               : draft_.nodes[&step - draft_.steps.data()];
  return {*proto, Inputs(draft_.constants, step.inputs), importer_};
}

std::optional<Slot> Matcher::unary(Slot slot, std::string_view type, int readers) const {
  const Step* step = producer(slot, type, readers);
  if (step == nullptr) return std::nullopt;
  return step->inputs[0];
}

std::optional<Operands> Matcher::binary(Slot slot, std::string_view type, int readers) const {
  const Step* step = producer(slot, type, readers);
  if (step == nullptr) return std::nullopt;
  return Operands{step->inputs[0], step->inputs[1]};
}

std::optional<Operands> Matcher::with_constant(Slot slot, std::string_view type,
                                               int readers) const {
  const std::optional<Operands> operands = binary(slot, type, readers);
  if (!operands) return std::nullopt;
  for (const Operands& order : operands->both_ways()) {
    if (constant(order.right) != nullptr) return order;
  }
  return std::nullopt;
}

const Array* Matcher::constant(Slot slot) const {
  return slot == omitted ? nullptr : draft_.constants[slot].find_array();
}

std::optional<double> Matcher::scalar(Slot slot) const {
  const Array* value = constant(slot);
  if (value == nullptr || value->size() != 1 || value->ndim() > 1 || !is_float(value->dtype())) {
    return std::nullopt;
  }
  return value->item<double>();
}

bool Matcher::equals(Slot slot, double expected) const {
  const std::optional<double> value = scalar(slot);
  return value && std::abs(*value - expected) <= 2e-7 * expected;
}

Slot Matcher::derived(const std::vector<Slot>& sources, const std::function<Array()>& make) {
  const auto [entry, added] = derived_.emplace(sources, draft_.constants.size());
  if (added) {
    draft_.constants.emplace_back(make());
    producers_.push_back(nullptr);
    readers_.push_back(0);
  }
  return entry->second;
}

std::optional<BlockMatrix> Matcher::derived_matrix(
    const std::vector<Slot>& sources, const std::function<std::optional<BlockMatrix>()>& make) {
  const auto [entry, added] = matrices_.try_emplace(sources);
  if (added) entry->second = make();
  return entry->second;
}

}  // namespace shoal::onnx
