// LSTM. The inputs' share of every step and direction is one matmul; the rest is the engine's
// `lstm`.

#include <algorithm>

#include "core/error.h"
#include "core/shape.h"
#include "graph/model.h"
#include "onnx/operators.h"
#include "onnx/quantization.h"
#include "ops/layers.h"

namespace shoal::onnx {
namespace {

enum class Direction : std::uint8_t { forward, reverse, bidirectional };

/// The positions of the node's inputs.
enum Input : std::uint8_t {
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
  const auto matrices = [&](Input weights, Input scale, Input zero) -> std::function<Array()> {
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

class Lstm {
 public:
  Lstm(Node& node, bool quantized)
      : quantized_(quantized),
        direction_(node.choice<Direction>("direction", {"forward", "reverse", "bidirectional"})),
        batch_first_(node.flag("layout")) {
    node.allow("hidden_size");  // the weights tell it
    if (node.flag("input_forget")) unsupported("input_forget is not supported");
    if (node.has("clip")) clip_ = node.real("clip");
    const std::vector<std::string_view> activations = node.texts("activations");
    for (std::size_t at = 0; at < activations.size(); ++at) {
      if (activations[at] != (at % 3 == 0 ? "Sigmoid" : "Tanh")) {
        unsupported("activations other than Sigmoid, Tanh, Tanh are not supported");
      }
    }
    const auto known = [&](Input input) {
      return !node.has_input(input) || node.constant_input(input);
    };
    if (std::ranges::all_of(std::array{input_weights, state_weights, input_scale, input_zero,
                                       state_scale, state_zero},
                            known)) {
      arranged_ = arrange([&](Input input) { return node.constant_input(input); }, quantized);
    }
  }

  Outputs operator()(const Inputs& in) const {
    const Arranged weights =
        arranged_ ? *arranged_ : arrange([&](Input input) { return in.find(input); }, quantized_);
    if (in[steps].ndim() != 3) fail("'X' needs 3 axes, not {}", to_string(in[steps].shape()));
    const Array x = batch_first_ ? swapaxes(in[steps], 0, 1) : in[steps];
    const std::int64_t directions = direction_ == Direction::bidirectional ? 2 : 1;
    const std::int64_t units = weights.recurrence.shape(1);

    // The bias is added before the reshape, so that it fuses with the product.
    Array gates = matmul(x, weights.projection);
    if (const Array* both = in.find(biases)) {
      const Array halves = reshape(*both, {directions, 2, 4 * units});
      gates = gates + reshape(slice(halves, 1, 0, 1) + slice(halves, 1, 1, 2), {-1});
    }
    gates = reshape(gates, {x.shape(0), x.shape(1), directions, 4 * units});
    const auto state = [&](Input input) {
      if (in.find(input) == nullptr) return zeros({x.shape(1), directions, units}, x.dtype());
      return batch_first_ ? in[input] : swapaxes(in[input], 0, 1);
    };
    LstmOptions options{.clip = clip_};
    if (in.find(peepholes) != nullptr) options.peepholes = in[peepholes];

    const Sequences all{gates, state(first_hidden), state(first_cell)};
    const Sequences result = run_to_lengths(all, in.find(lengths), weights.recurrence, options);
    if (batch_first_) return {swapaxes(result.steps, 0, 1), result.hidden, result.cell};
    return {swapaxes(result.steps, 1, 2), swapaxes(result.hidden, 0, 1),
            swapaxes(result.cell, 0, 1)};
  }

 private:
  /// Gates and first states, or outputs and last states.
  struct Sequences {
    Array steps;
    Array hidden;
    Array cell;
  };

  [[nodiscard]] Sequences run(const Sequences& given, const Array& weights,
                              const LstmOptions& options) const {
    const auto in_order = [&](const Array& x) {
      return direction_ == Direction::reverse ? slice(x, 0, {}, {}, -1) : x;
    };
    const auto [outputs, cell] =
        lstm(in_order(given.steps), weights, given.hidden, given.cell, options);
    if (outputs.shape(0) == 0)
      return {outputs, zeros(cell.shape(), cell.dtype()), zeros(cell.shape(), cell.dtype())};
    const Array ends = concatenate(
        {slice(slice(outputs, 0, -1, {}), 2, 0, 1), slice(slice(outputs, 0, 0, 1), 2, 1, {})}, 2);
    return {in_order(outputs), squeeze(ends, {0}), cell};
  }

  /// Sequences that end early are run one by one, and padded with zeros.
  [[nodiscard]] Sequences run_to_lengths(const Sequences& all, const Array* given,
                                         const Array& weights, const LstmOptions& options) const {
    const std::int64_t longest = all.steps.shape(0);
    const Shape counts = given != nullptr ? given->to_vector<std::int64_t>() : Shape();
    if (given != nullptr) require_count("sequence_lens", counts.size(), all.steps.shape(1));
    if (std::ranges::count(counts, longest) == std::ssize(counts))
      return run(all, weights, options);

    std::vector<Array> outputs;
    std::vector<Array> hiddens;
    std::vector<Array> cells;
    for (std::int64_t at = 0; at < std::ssize(counts); ++at) {
      if (counts[at] < 0 || counts[at] > longest) fail("'sequence_lens' cannot be {}", counts[at]);
      const Sequences one = run({slice(slice(all.steps, 1, at, at + 1), 0, 0, counts[at]),
                                 slice(all.hidden, 0, at, at + 1), slice(all.cell, 0, at, at + 1)},
                                weights, options);
      outputs.push_back(pad(one.steps, {0, 0, 0, 0}, {longest - counts[at], 0, 0, 0}));
      hiddens.push_back(one.hidden);
      cells.push_back(one.cell);
    }
    return {concatenate(outputs, 1), concatenate(hiddens, 0), concatenate(cells, 0)};
  }

  bool quantized_;
  Direction direction_;
  bool batch_first_;
  std::optional<double> clip_;
  std::optional<Arranged> arranged_;
};

Kernel build_lstm(Node& node) { return Lstm(node, false); }
Kernel build_quantized_lstm(Node& node) { return Lstm(node, true); }

constexpr Operator operators[] = {
    {"LSTM", build_lstm, 3, 8, 3},
    {"com.microsoft.DynamicQuantizeLSTM", build_quantized_lstm, 3, 12, 3},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return operators; }

}  // namespace shoal::onnx
