// RNN, GRU and LSTM. The inputs' share of every step and direction is one matmul; the rest is a
// `Recurrence`.

#include <algorithm>

#include "base/error.h"
#include "base/shape.h"
#include "graph/compiled.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"
#include "onnx/ops/recurrence.h"

namespace shoal::onnx {
namespace {

enum class Direction : std::uint8_t { forward, reverse, bidirectional };

/// The positions of the node's inputs.
enum RecurrentInput : std::uint8_t {
  steps,
  input_weights,
  state_weights,
  biases,
  lengths,
  first_hidden,
  first_cell,
  peepholes,
  input_scale,
  input_zero,
  state_scale,
  state_zero,
};

/// The weights as the engine takes them.
struct Arranged {
  Array projection;  ///< [input, direction * gate]
  Array recurrence;  ///< [direction, unit, gate]
};

/// `Source` gives each input, or null.
template <class Source>
Arranged arrange(const Source& source, bool quantized) {
  // As [direction, input or unit, gate], which is how the quantised form stores them.
  const auto matrices = [&](RecurrentInput weights, RecurrentInput scale,
                            RecurrentInput zero) -> std::function<Array()> {
    const Array stored = *source(weights);
    if (stored.ndim() != 3) fail("the weights need 3 axes, not {}", to_string(stored.shape()));
    if (!quantized) return [=] { return swapaxes(stored, 1, 2); };
    if (source(scale) == nullptr || source(zero) == nullptr) fail("a weight's scale is missing");
    const Shape each{stored.shape(0), 1, -1};
    return [stored, scales = reshape(*source(scale), each), zeros = reshape(*source(zero), each)] {
      return dequantize(stored, scales, &zeros);
    };
  };
  const auto inputs = matrices(input_weights, input_scale, input_zero);
  const auto side_by_side = [=] {
    const Array each = swapaxes(inputs(), 0, 1);
    return as_matrix(each, 1);
  };
  return {transient_constant(side_by_side),
          transient_constant(matrices(state_weights, state_scale, state_zero))};
}

class Layer {
 public:
  Layer(Node& node, Recurrence::Kind kind, bool quantized)
      : quantized_(quantized),
        is_gru_(kind == Recurrence::Kind::gru),
        direction_(node.choice<Direction>("direction", {"forward", "reverse", "bidirectional"})),
        directions_(direction_ == Direction::bidirectional ? 2 : 1),
        batch_first_(node.flag("layout")),
        recurrence_(node, kind, directions_) {
    node.allow("hidden_size");  // the weights tell it
    if (node.are_constants(
            {input_weights, state_weights, input_scale, input_zero, state_scale, state_zero})) {
      arranged_ =
          arrange([&](RecurrentInput input) { return node.constant_input(input); }, quantized);
    }
  }

  Outputs operator()(const Inputs& in) const {
    const Arranged arranged =
        arranged_ ? *arranged_
                  : arrange([&](RecurrentInput input) { return in.find(input); }, quantized_);
    if (in[steps].ndim() != 3) fail("'X' needs 3 axes, not {}", to_string(in[steps].shape()));
    const Array x = batch_first_ ? swapaxes(in[steps], 0, 1) : in[steps];
    const std::int64_t units = arranged.recurrence.shape(1);
    const std::int64_t width = recurrence_.gates() * units;
    const auto require_shape = [](std::string_view name, const Array& given, const Shape& shape) {
      if (given.shape() != shape) fail("{} does not fit the layer", name);
      return given;
    };
    RecurrentWeights weights{
        require_shape("'R'", arranged.recurrence, {directions_, units, width}), {}, {}};
    if (in.find(peepholes) != nullptr)
      weights.peepholes = require_shape("'P'", in[peepholes], {directions_, 3 * units});

    // The bias is added before the reshape, so that it fuses with the product.
    Array gates = matmul(x, arranged.projection);
    if (const Array* both = in.find(biases)) {
      const Array halves = reshape(*both, {directions_, 2, width});
      if (is_gru_) weights.bias = nth(halves, 1, 1);
      const Array own = nth(halves, 1, 0);
      gates = gates + reshape(is_gru_ ? own : own + nth(halves, 1, 1), {-1});
    }
    gates = reshape(gates, {x.shape(0), x.shape(1), directions_, width});
    const auto state = [&](RecurrentInput input) {
      const Shape shape = {x.shape(1), directions_, units};
      if (in.find(input) == nullptr) return zeros(shape, x.dtype());
      return require_shape("a first state", batch_first_ ? in[input] : swapaxes(in[input], 0, 1),
                           shape);
    };

    const RecurrentArrays all{gates, state(first_hidden), state(first_cell)};
    const RecurrentArrays result = run_to_lengths(all, in.find(lengths), weights);
    if (batch_first_) return {swapaxes(result.steps, 0, 1), result.hidden, result.cell};
    return {swapaxes(result.steps, 1, 2), swapaxes(result.hidden, 0, 1),
            swapaxes(result.cell, 0, 1)};
  }

 private:
  [[nodiscard]] RecurrentArrays run(const RecurrentArrays& given,
                                    const RecurrentWeights& weights) const {
    if (given.steps.shape(0) == 0) {
      const Array nothing = zeros(given.hidden.shape(), given.hidden.dtype());
      return {slice(expand_dims(nothing, {0}), 0, 0, 0), nothing, nothing};
    }
    const auto in_order = [&](const Array& x) {
      return direction_ == Direction::reverse ? slice(x, 0, {}, {}, -1) : x;
    };
    const RecurrentArrays result =
        recurrence_({in_order(given.steps), given.hidden, given.cell}, weights);
    return {in_order(result.steps), result.hidden, result.cell};
  }

  /// Sequences that end early are run one by one, and padded with zeros.
  [[nodiscard]] RecurrentArrays run_to_lengths(const RecurrentArrays& all, const Array* given,
                                               const RecurrentWeights& weights) const {
    const std::int64_t longest = all.steps.shape(0);
    const Shape counts = given != nullptr ? given->to_vector<std::int64_t>() : Shape();
    if (given != nullptr) require_count("sequence_lens", counts.size(), all.steps.shape(1));
    if (std::ranges::count(counts, longest) == std::ssize(counts)) return run(all, weights);

    std::vector<Array> outputs;
    std::vector<Array> hiddens;
    std::vector<Array> cells;
    for (std::int64_t at = 0; at < std::ssize(counts); ++at) {
      if (counts[at] < 0 || counts[at] > longest) fail("'sequence_lens' cannot be {}", counts[at]);
      const RecurrentArrays one =
          run({slice(slice(all.steps, 1, at, at + 1), 0, 0, counts[at]),
               slice(all.hidden, 0, at, at + 1), slice(all.cell, 0, at, at + 1)},
              weights);
      outputs.push_back(pad(one.steps, {0, 0, 0, 0}, {longest - counts[at], 0, 0, 0}));
      hiddens.push_back(one.hidden);
      cells.push_back(one.cell);
    }
    return {concatenate(outputs, 1), concatenate(hiddens, 0), concatenate(cells, 0)};
  }

  bool quantized_;
  bool is_gru_;
  Direction direction_;
  std::int64_t directions_;
  bool batch_first_;
  Recurrence recurrence_;
  std::optional<Arranged> arranged_;
};

template <Recurrence::Kind kind, bool quantized = false>
Kernel layer(Node& node) {
  return Layer(node, kind, quantized);
}

/// Each sequence's first steps are reversed, and its padding stays.
Kernel build_reverse_sequence(Node& node) {
  const std::int64_t time_axis = node.integer("time_axis", 0);
  if ((time_axis != 0 && time_axis != 1) || node.integer("batch_axis", 1) != 1 - time_axis) {
    fail("'time_axis' and 'batch_axis' must be 0 and 1, in either order");
  }
  return [time = static_cast<int>(time_axis)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    require_rank(x, 2);
    require_count("sequence_lens", in[1].size(), x.shape(1 - time));
    const Array counts = along_axis(checked_below(in[1], x.shape(time) + 1), 1 - time, 2);
    const Array step = along_axis(arange(0, x.shape(time)), time, 2);
    const Array sequence = along_axis(arange(0, x.shape(1 - time)), 1 - time, 2);
    const Array source = where(less(step, counts), counts - 1 - step, step);
    const Array rows = time == 0 ? source * x.shape(1) + sequence : sequence * x.shape(1) + source;
    return {reshape(take(as_matrix(x, 2), rows, 0), x.shape())};
  };
}

constexpr Operator recurrent_rows[] = {
    {"GRU", layer<Recurrence::Kind::gru>, 3, 6, 2},
    {"LSTM", layer<Recurrence::Kind::lstm>, 3, 8, 3},
    {"RNN", layer<Recurrence::Kind::rnn>, 3, 6, 2},
    {"ReverseSequence", build_reverse_sequence, 2},
    {"com.microsoft.DynamicQuantizeLSTM", layer<Recurrence::Kind::lstm, true>, 3, 12, 3},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return recurrent_rows; }

}  // namespace shoal::onnx
