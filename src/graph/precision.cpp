#include "graph/precision.h"

#include <utility>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/tape.h"

namespace shoal {
namespace {

Precision& current_precision() {
  thread_local Precision precision = Precision::f32;
  return precision;
}

/// The f16 array that `weight` was widened from, through any views of it.
std::optional<Array> before_widening(const Array& weight) {
  const auto lock = planning_lock();
  std::vector<const Node*> views;
  const Node* node = &Node::of(weight);
  while (node->pending() && (std::holds_alternative<primitive::Reshape>(node->primitive) ||
                             std::holds_alternative<primitive::Transpose>(node->primitive) ||
                             std::holds_alternative<primitive::Slice>(node->primitive))) {
    views.push_back(node);
    node = &Node::of(node->inputs.front());
  }
  if (!widens_f16(*node)) return std::nullopt;
  Array half = node->inputs.front();
  for (; !views.empty(); views.pop_back()) {
    half = Node::make(views.back()->primitive, DType::f16, views.back()->shape, {half});
  }
  return half;
}

/// The CPU keeps such a filter as its spectrum, in the filter's own type. In f16 that would round
/// it a second time.
bool is_small_line_filter(const Shape& shape) {
  constexpr std::int64_t most_taps = 15;
  constexpr std::int64_t most_channel_pairs = 1 << 16;
  const bool along_line = shape.size() == 3 || (shape.size() == 4 && shape[2] == 1);
  return along_line && shape.back() >= 3 && shape.back() <= most_taps &&
         shape[0] * shape[1] <= most_channel_pairs;
}

}  // namespace

bool widens_f16(const Node& node) {
  const auto* elementwise = std::get_if<primitive::Elementwise>(&node.primitive);
  return node.pending() && elementwise != nullptr && elementwise->op == Op::cast &&
         node.dtype == DType::f32 && node.inputs.front().dtype() == DType::f16;
}

PrecisionScope::PrecisionScope(Precision precision)
    : outer_(std::exchange(current_precision(), precision)) {}

PrecisionScope::~PrecisionScope() { current_precision() = outer_; }

std::optional<Array> half_weight(const Array& weight, const Array& activation) {
  if (Tape::current() != nullptr) return std::nullopt;
  const Node& node = Node::of(weight);
  const bool is_weight = node.constant && !node.uniform && !node.resized &&
                         node.size > small_enough_to_fold && !Node::of(activation).constant;
  if (!is_weight || is_double(activation.dtype())) return std::nullopt;
  const bool may_round = current_precision() == Precision::f16;
  if (!may_round && is_small_line_filter(node.shape)) return std::nullopt;
  if (node.dtype == DType::f16) return weight;
  if (node.dtype != DType::f32) return std::nullopt;

  if (std::optional<Array> stored = before_widening(weight)) return stored;
  if (!may_round) return std::nullopt;
  Tensor narrow = evaluated(weight);
  narrow.storage = narrowed(*narrow.storage);
  if (!narrow.storage) return std::nullopt;
  narrow.layout.dtype = DType::f16;
  return Node::constant_leaf(std::move(narrow));
}

}  // namespace shoal
