#pragma once

// The steps of RNN, GRU and LSTM, after the inputs' share of their gates is known.

#include "onnx/import/node.h"
#include "onnx/ops/activation.h"

namespace shoal::onnx {

/// Gates and first states, or outputs and last states. Only an LSTM uses its cell.
struct RecurrentArrays {
  Array steps;   ///< [step, batch, direction, gate or unit]
  Array hidden;  ///< [batch, direction, unit]
  Array cell;
};

/// Each has the direction as its first axis.
struct RecurrentWeights {
  Array matrix;                    ///< [direction, unit, gate]
  std::optional<Array> bias;       ///< a GRU's, which cannot all be added to the gates beforehand
  std::optional<Array> peepholes;  ///< an LSTM's
};

class Recurrence {
 public:
  enum class Kind : std::uint8_t { rnn, gru, lstm };

  Recurrence(Node& node, Kind kind, std::int64_t directions);

  [[nodiscard]] std::int64_t gates() const;
  /// There must be a step. A second direction runs from the last to the first.
  RecurrentArrays operator()(const RecurrentArrays& given, const RecurrentWeights& weights) const;

 private:
  class Pass;

  Kind kind_;
  std::optional<double> clip_;
  bool couples_gates_;
  bool resets_last_;
  bool has_usual_activations_ = true;
  std::vector<Activation> activations_;  ///< those of the first direction, then the second's
};

}  // namespace shoal::onnx
