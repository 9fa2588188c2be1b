#include "onnx/ops/recurrence.h"

#include <algorithm>

#include "onnx/ops/operators.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

std::vector<std::string_view> usual_activations(Recurrence::Kind kind) {
  if (kind == Recurrence::Kind::rnn) return {"Tanh"};
  if (kind == Recurrence::Kind::gru) return {"Sigmoid", "Tanh"};
  return {"Sigmoid", "Tanh", "Tanh"};
}

std::deque<double> listed(Node& node, std::string_view name) {
  const std::vector<float> values = node.has(name) ? node.reals(name) : std::vector<float>();
  return {values.begin(), values.end()};
}

}  // namespace

/// One direction, a step at a time.
class Recurrence::Pass {
 public:
  Pass(const Recurrence& layer, const RecurrentArrays& given, const RecurrentWeights& weights,
       std::int64_t direction)
      : hidden(nth(given.hidden, 1, direction)),
        cell(nth(given.cell, 1, direction)),
        layer_(layer),
        activations_(&layer.activations_[direction * usual_activations(layer.kind_).size()]),
        matrix_(nth(weights.matrix, 0, direction)),
        units_(matrix_.shape(0)),
        gate_matrix_(part(matrix_, 0, 2)),
        candidate_matrix_(part(matrix_, 2)),
        bias_(weights.bias ? nth(*weights.bias, 0, direction)
                           : zeros({matrix_.shape(1)}, matrix_.dtype())) {
    if (weights.peepholes) peepholes_ = nth(*weights.peepholes, 0, direction);
  }

  void step(const Array& gates) {
    if (layer_.kind_ == Kind::lstm) return lstm_step(gates + matmul(hidden, matrix_));
    hidden =
        layer_.kind_ == Kind::gru ? gru_step(gates) : activate(0, gates + matmul(hidden, matrix_));
  }

  Array hidden;
  Array cell;

 private:
  [[nodiscard]] Array part(const Array& x, int first, int count = 1) const {
    return slice(x, -1, first * units_, (first + count) * units_);
  }

  [[nodiscard]] Array activate(int which, const Array& x) const {
    return activations_[which](layer_.clip_ ? clip(x, -*layer_.clip_, *layer_.clip_) : x);
  }

  /// The gates are update, reset and candidate.
  [[nodiscard]] Array gru_step(const Array& gates) const {
    const auto mixed = [&](const Array& update, const Array& recalled) {
      const Array candidate = activate(1, part(gates, 2) + recalled);
      return (1 - update) * candidate + update * hidden;
    };
    if (layer_.resets_last_) {
      const Array own = matmul(hidden, matrix_) + bias_;
      const auto gate = [&](int at) { return activate(0, part(gates, at) + part(own, at)); };
      return mixed(gate(0), gate(1) * part(own, 2));
    }
    const Array both =
        activate(0, matmul(hidden, gate_matrix_) + part(bias_, 0, 2) + part(gates, 0, 2));
    return mixed(part(both, 0), matmul(part(both, 1) * hidden, candidate_matrix_) + part(bias_, 2));
  }

  /// The gates are input, output, forget and candidate.
  void lstm_step(const Array& sums) {
    const auto gate = [&](int at) {
      return activate(0,
                      peepholes_ ? part(sums, at) + part(*peepholes_, at) * cell : part(sums, at));
    };
    const Array admitted = gate(0);
    const Array kept = layer_.couples_gates_ ? 1 - admitted : gate(2);
    cell = kept * cell + admitted * activate(1, part(sums, 3));
    hidden = gate(1) * activations_[2](cell);
  }

  const Recurrence& layer_;
  const Activation* activations_;
  Array matrix_;
  std::int64_t units_;
  // A GRU's parts of the matrix. They are cut once, so that they are packed once.
  Array gate_matrix_;
  Array candidate_matrix_;
  Array bias_;
  std::optional<Array> peepholes_;
};

Recurrence::Recurrence(Node& node, Kind kind, std::int64_t directions)
    : kind_(kind),
      couples_gates_(kind == Kind::lstm && node.flag("input_forget")),
      resets_last_(kind == Kind::gru && node.flag("linear_before_reset")) {
  if (node.has("clip")) clip_ = node.real("clip");
  const std::vector<std::string_view> usual = usual_activations(kind);
  const std::vector<std::string_view> named = node.texts("activations");
  const std::size_t count = usual.size() * directions;
  // An RNN's default has two entries, even for one direction.
  if (!named.empty() && named.size() != 2 * usual.size()) {
    require_count("activations", named.size(), count);
  }
  ActivationParameters parameters{listed(node, "activation_alpha"),
                                  listed(node, "activation_beta")};
  for (std::size_t at = 0; at < count; ++at) {
    const std::string_view name = named.empty() ? usual[at % usual.size()] : named[at];
    has_usual_activations_ = has_usual_activations_ && name == usual[at % usual.size()];
    activations_.push_back(activation_named(name, parameters));
  }
}

std::int64_t Recurrence::gates() const {
  return kind_ == Kind::lstm ? 4 : kind_ == Kind::gru ? 3 : 1;
}

RecurrentArrays Recurrence::operator()(const RecurrentArrays& given,
                                       const RecurrentWeights& weights) const {
  const auto with_last = [](const Array& outputs, const Array& cell) -> RecurrentArrays {
    const Array forward = slice(nth(outputs, 0, outputs.shape(0) - 1), 1, 0, 1);
    return {outputs, concatenate({forward, slice(nth(outputs, 0, 0), 1, 1, {})}, 1), cell};
  };
  if (kind_ == Kind::lstm && has_usual_activations_ && !couples_gates_) {
    const LstmResult result = lstm(given.steps, weights.matrix, given.hidden, given.cell,
                                   {.peepholes = weights.peepholes, .clip = clip_});
    return with_last(result.outputs, result.cell);
  }
  const std::int64_t steps = given.steps.shape(0);
  limit_rounds("a recurrence", steps);
  std::vector<Array> directions;
  std::vector<Array> cells;
  for (std::int64_t direction = 0; direction < weights.matrix.shape(0); ++direction) {
    Pass pass(*this, given, weights, direction);
    const Array gates = nth(given.steps, 2, direction);
    std::vector<Array> outputs;
    for (std::int64_t step = 0; step < steps; ++step) {
      pass.step(nth(gates, 0, direction == 0 ? step : steps - 1 - step));
      outputs.push_back(pass.hidden);
    }
    if (direction == 1) std::ranges::reverse(outputs);
    directions.push_back(stack(outputs, 0));
    cells.push_back(pass.cell);
  }
  return with_last(stack(directions, 2), stack(cells, 1));
}

}  // namespace shoal::onnx
