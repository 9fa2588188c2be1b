#include "graph/precision.h"

#include <utility>

#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/tape.h"
#include "graph/trace.h"
#include "runtime/watching_overflow.h"

namespace shoal {
namespace {

Narrowing& current_narrowing() {
  thread_local Narrowing narrowing;
  return narrowing;
}

Narrowing narrowing_for(Precision precision, bool is_guarded) {
  const bool half = resolved(precision) == Precision::f16;
  return {half, half && is_guarded, is_guarded};
}

/// The f16 array that `weight` was widened from, through any views of it.
std::optional<Array> before_widening(const Array& weight) {
  if (Node::of(weight).is_final()) return std::nullopt;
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

Narrowing Narrowing::current() { return current_narrowing(); }

PrecisionScope::PrecisionScope(Narrowing narrowing)
    : outer_(std::exchange(current_narrowing(), narrowing)) {}

PrecisionScope::PrecisionScope(Precision precision)
    : PrecisionScope(narrowing_for(precision, current_narrowing().is_guarded)) {}

PrecisionScope::~PrecisionScope() { current_narrowing() = outer_; }

Precision resolved(Precision precision) {
  if (precision == Precision::q8 || precision == Precision::q4) {
    unsupported("only a language model can be loaded with the precision q8 or q4");
  }
  if (precision != Precision::automatic) return precision;
  const Backend& device = Backend::of(current_device());
  return device.capabilities().has_matrix_units() && !device.info().software ? Precision::f16
                                                                             : Precision::f32;
}

bool can_round_activations() {
  // Inside a trace or a gradient, the work is only recorded.
  return Trace::current() == nullptr && Tape::current() == nullptr &&
         Backend::of(current_device()).capabilities().half_activations;
}

std::optional<std::vector<Array>> unless_overflow(
    Precision precision, const std::function<std::vector<Array>()>& compute) {
  const PrecisionScope scope(narrowing_for(precision, true));
  Backend& device = Backend::of(current_device());
  WatchingOverflow watching;  // the device changes it
  const RandomPlace start = random_place();
  std::vector<Array> results;
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  };
  attempt([&] { results = compute(); });
  // Also after a failure, which an overflow may have caused, and which must not leave one behind.
  attempt([&] { device.check_overflow(); });
  if (watching.has_seen_one()) {
    rewind_to(start);
    return std::nullopt;
  }
  if (failure) std::rethrow_exception(failure);
  return results;
}

std::vector<Array> ModelPrecision::run(const std::function<std::vector<Array>()>& compute) const {
  if (!has_overflowed_ && can_round_activations()) {
    if (auto results = unless_overflow(asked_, compute)) return *std::move(results);
    has_overflowed_ = true;
    notice("a model's activations are too large for f16, so it runs in f32");
  }
  const PrecisionScope scope(narrowing_for(has_overflowed_ ? Precision::f32 : asked_, false));
  return compute();
}

std::optional<Array> half_weight(const Array& weight, const Array& activation) {
  if (Tape::current() != nullptr) return std::nullopt;
  const Node& node = Node::of(weight);
  const bool is_weight = node.constant && !node.uniform && !node.resized &&
                         node.size > small_enough_to_fold && !Node::of(activation).constant;
  if (!is_weight || is_double(activation.dtype())) return std::nullopt;
  const bool may_round = current_narrowing().weights;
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
