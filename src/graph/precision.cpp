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

}  // namespace

PrecisionScope::PrecisionScope(Precision precision)
    : outer_(std::exchange(current_precision(), precision)) {}

PrecisionScope::~PrecisionScope() { current_precision() = outer_; }

std::optional<Array> half_weight(const Array& weight, const Array& activation) {
  if (current_precision() != Precision::f16 || Tape::current() != nullptr) return std::nullopt;
  const Node& node = Node::of(weight);
  const bool is_weight = node.constant && !node.uniform && !node.resized &&
                         node.size > small_enough_to_fold && !Node::of(activation).constant;
  if (!is_weight || is_double(activation.dtype())) return std::nullopt;
  if (node.dtype == DType::f16) return weight;
  if (node.dtype != DType::f32) return std::nullopt;

  const auto lock = evaluation_lock();
  if (node.pending()) eval({weight});
  Tensor narrow{node.tensor.layout, node.tensor.storage->narrowed()};
  if (!narrow.storage) return std::nullopt;
  narrow.layout.dtype = DType::f16;
  return Node::constant_leaf(std::move(narrow));
}

}  // namespace shoal
