#include <algorithm>

#include "graph/tape.h"
#include "ops/common.h"
#include "ops/layers/layers.h"

namespace shoal {
namespace {

/// One direction, a step at a time. The arrays have lost their direction axis.
LstmResult composed_pass(const Array& gates, const Array& weights, Array hidden, Array cell,
                         const LstmOptions& options, bool backwards) {
  const std::int64_t units = weights.shape(0);
  const auto part = [&](const Array& x, int gate) {
    return slice(x, -1, gate * units, (gate + 1) * units);
  };
  const std::int64_t steps = gates.shape(0);
  std::vector<Array> outputs;
  for (std::int64_t step = 0; step < steps; ++step) {
    const Array sums = nth(gates, 0, backwards ? steps - 1 - step : step) + matmul(hidden, weights);
    const auto given = [&](int gate) {
      Array sum = part(sums, gate);
      if (options.peepholes && gate < 3) sum = sum + part(*options.peepholes, gate) * cell;
      return options.clip ? clip(sum, -*options.clip, *options.clip) : sum;
    };
    cell = sigmoid(given(2)) * cell + sigmoid(given(0)) * tanh(given(3));
    hidden = sigmoid(given(1)) * tanh(cell);
    outputs.push_back(expand_dims(hidden, {0, 2}));
  }
  if (backwards) std::ranges::reverse(outputs);
  return {concatenate(outputs, 0), expand_dims(cell, {1})};
}

LstmResult composed_lstm(const Array& gates, const Array& weights, const Array& hidden,
                         const Array& cell, const LstmOptions& options) {
  std::vector<Array> outputs;
  std::vector<Array> cells;
  for (std::int64_t direction = 0; direction < weights.shape(0); ++direction) {
    LstmOptions own = options;
    if (options.peepholes) own.peepholes = nth(*options.peepholes, 0, direction);
    const LstmResult pass =
        composed_pass(nth(gates, 2, direction), nth(weights, 0, direction),
                      nth(hidden, 1, direction), nth(cell, 1, direction), own, direction == 1);
    outputs.push_back(pass.outputs);
    cells.push_back(pass.cell);
  }
  return {concatenate(outputs, 2), concatenate(cells, 1)};
}

}  // namespace

LstmResult lstm(const Array& gates, const Array& weights, const Array& hidden, const Array& cell,
                const LstmOptions& options) {
  const Shape& state = hidden.shape();
  if (state.size() != 3 || state[1] < 1 || state[1] > 2 || cell.shape() != state ||
      weights.shape() != Shape{state[1], state[2], 4 * state[2]} ||
      gates.shape() != Shape{gates.shape(0), state[0], state[1], 4 * state[2]} ||
      (options.peepholes && options.peepholes->shape() != Shape{state[1], 3 * state[2]})) {
    fail("lstm: the gates {}, weights {} and states {} and {} do not match",
         to_string(gates.shape()), to_string(weights.shape()), to_string(state),
         to_string(cell.shape()));
  }
  const std::int64_t steps = gates.shape(0);
  const DType dtype = float_type(common_type({gates, weights, hidden, cell}));
  if (gates.size() == 0) return {zeros({steps, state[0], state[1], state[2]}, dtype), cell};
  // The kernel keeps nothing that a gradient could use.
  const bool watched = std::ranges::any_of(std::array{gates, weights, hidden, cell}, Tape::watches);
  if (dtype == DType::f64 || watched || options.peepholes || options.clip) {
    return composed_lstm(gates, weights, hidden, cell, options);
  }
  std::vector<Array> inputs;
  for (const Array& input : {gates, weights, hidden, cell}) {
    inputs.push_back(astype(input, DType::f32));
  }
  const Composition by_steps{
      [units = state[2]](const Capabilities& device) { return units <= device.lstm_units; },
      [](const std::vector<Array>& in, const Capabilities&) {
        const LstmResult result = composed_lstm(in[0], in[1], in[2], in[3], {});
        return concatenate({result.outputs, expand_dims(result.cell, {0})});
      }};
  const Shape shape{steps + 1, state[0], state[1], state[2]};
  const Array rows =
      astype(with_composition(Node::make(primitive::Lstm{}, DType::f32, shape, std::move(inputs)),
                              by_steps),
             dtype);
  return {slice(rows, 0, 0, steps), nth(rows, 0, steps)};
}

}  // namespace shoal
