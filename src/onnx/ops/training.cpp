// Losses, and the steps of optimisers.

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

/// [batch, class, rest...] as a row of classes for each target.
Array rows_of(const Array& scores, const Array& targets) {
  require_rank(scores, 2);
  Shape expected = scores.shape();
  expected.erase(expected.begin() + 1);
  if (targets.shape() != expected) {
    fail("targets {} do not fit scores {}", to_string(targets.shape()), to_string(scores.shape()));
  }
  const Shape parts = {scores.shape(0), scores.shape(1), span_size(scores, 2, scores.ndim())};
  return as_matrix(swapaxes(reshape(at_least_f32(scores), parts), 1, 2), 2);
}

class Likelihood {
 public:
  explicit Likelihood(Node& node)
      : reduction_(node.choice<Reduction>("reduction", {"mean", "sum", "none"})) {
    if (node.has("ignore_index")) ignored_ = node.integer("ignore_index");
  }

  /// `rows` are logarithms of probabilities. The inputs are scores, targets and classes' weights.
  [[nodiscard]] Array loss(const Array& rows, const Inputs& in) const {
    const Array targets = reshape(astype(in[1], DType::i64), {in[1].size()});
    const Array counts =
        ignored_ ? not_equal(targets, *ignored_) : ones(targets.shape(), DType::boolean);
    const Array classes = checked_below(where(counts, targets, 0), rows.shape(1));
    const Array chosen =
        take(reshape(rows, {rows.size()}), positions(classes, 0) * rows.shape(1) + classes, 0);
    Array weights = astype(counts, rows.dtype());
    if (const Array* given = in.find(2)) {
      require_count("weight", given->size(), rows.shape(1));
      weights = where(counts, take(at_least_f32(*given), classes, 0), 0);
    }
    const Array each = where(counts, -chosen * weights, 0);
    return astype(reduction_ == Reduction::none  ? reshape(each, in[1].shape())
                  : reduction_ == Reduction::sum ? sum(each)
                                                 : sum(each) / sum(weights),
                  in[0].dtype());
  }

 private:
  enum class Reduction : std::uint8_t { mean, sum, none };
  Reduction reduction_;
  std::optional<std::int64_t> ignored_;
};

Kernel build_likelihood(Node& node) {
  return [likelihood = Likelihood(node)](const Inputs& in) -> Outputs {
    return {likelihood.loss(rows_of(in[0], in[1]), in)};
  };
}

Kernel build_cross_entropy(Node& node) {
  return [likelihood = Likelihood(node),
          log_softmax = kernel_like("LogSoftmax", node)](const Inputs& in) -> Outputs {
    const Array& scores = in[0];
    const Array rows = call(log_softmax, {rows_of(scores, in[1])});
    const Shape parts = {scores.shape(0), span_size(scores, 2, scores.ndim()), scores.shape(1)};
    const Array logarithms = reshape(swapaxes(reshape(rows, parts), 1, 2), scores.shape());
    return {likelihood.loss(rows, in), astype(logarithms, scores.dtype())};
  };
}

struct Descent {
  Array rate;
  Array count;  ///< of earlier steps, as a float
  Array weight;
  Array gradient;  ///< with the penalty on the weight's norm
  std::vector<Array> state;
};

/// The inputs are the rate and the count, then the weights, their gradients and each kind of state.
/// `update` gives a new weight and its new state.
Kernel optimizer(Node& node, std::size_t states,
                 std::function<std::vector<Array>(const Descent&)> update) {
  const std::size_t weights = (node.input_count() - 2) / (2 + states);
  require_count("inputs", node.input_count(), 2 + weights * (2 + states));
  return [=, update = std::move(update),
          penalty = node.real("norm_coefficient", 0)](const Inputs& in) {
    Outputs outputs(weights * (1 + states));
    for (std::size_t at = 0; at < weights; ++at) {
      const auto given = [&](std::size_t kind) { return in[2 + kind * weights + at]; };
      const DType dtype = given(0).dtype();
      Descent step{
          astype(in[0], dtype), astype(in[1], dtype), given(0), given(1) + given(0) * penalty, {}};
      for (std::size_t kind = 0; kind < states; ++kind) step.state.push_back(given(2 + kind));
      const std::vector<Array> made = update(step);
      for (std::size_t kind = 0; kind < made.size(); ++kind)
        outputs[kind * weights + at] = made[kind];
    }
    return outputs;
  };
}

Kernel build_adagrad(Node& node) {
  const double decay = node.real("decay_factor", 0);
  return optimizer(node, 1, [decay, epsilon = node.real("epsilon", 1e-6)](const Descent& step) {
    const Array squares = step.state[0] + square(step.gradient);
    const Array rate = step.rate / (step.count * decay + 1);
    return std::vector{step.weight - rate * step.gradient / (sqrt(squares) + epsilon), squares};
  });
}

Kernel build_adam(Node& node) {
  const double alpha = node.real("alpha", 0.9F);
  const double beta = node.real("beta", 0.999F);
  const double epsilon = node.real("epsilon", 1e-6);
  const double shrinkage = node.real("norm_coefficient_post", 0);
  return optimizer(node, 2, [=](const Descent& step) {
    const Array average = step.state[0] * alpha + step.gradient * (1 - alpha);
    const Array squares = step.state[1] * beta + square(step.gradient) * (1 - beta);
    const Array count = astype(step.count, real_type(step.weight.dtype()));
    const Array correction = sqrt(1 - power(beta, count)) / (1 - power(alpha, count));
    const Array rate = step.rate * where(greater(step.count, 0), correction, 1);
    const Array moved = step.weight - rate * average / (sqrt(squares) + epsilon);
    return std::vector{moved * (1 - shrinkage), average, squares};
  });
}

Kernel build_momentum(Node& node) {
  const bool looks_ahead = node.choice<bool>("mode", {"standard", "nesterov"});
  const double alpha = node.real("alpha");
  return optimizer(node, 1, [=, beta = node.real("beta")](const Descent& step) {
    const Array push = where(greater(step.count, 0), step.gradient * beta, step.gradient);
    const Array velocity = step.state[0] * alpha + push;
    const Array direction = looks_ahead ? step.gradient + velocity * alpha : velocity;
    return std::vector{step.weight - step.rate * direction, velocity};
  });
}

constexpr Operator training_rows[] = {
    {"NegativeLogLikelihoodLoss", build_likelihood, 2, 3},
    {"SoftmaxCrossEntropyLoss", build_cross_entropy, 2, 3, 2},
    {"ai.onnx.preview.training.Adagrad", build_adagrad, 5, any_number, any_number},
    {"ai.onnx.preview.training.Adam", build_adam, 6, any_number, any_number},
    {"ai.onnx.preview.training.Momentum", build_momentum, 5, any_number, any_number},
};

}  // namespace

std::span<const Operator> training_operators() { return training_rows; }

}  // namespace shoal::onnx
