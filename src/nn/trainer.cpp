#include <shoal/nn.h>

#include "graph/precision.h"
#include "nn/optimizers.h"
#include "ops/common.h"
#include "ops/weights.h"

namespace shoal::nn {
namespace {

using Span = std::span<const Array>;

void append(Arrays& arrays, Span more) { arrays.insert(arrays.end(), more.begin(), more.end()); }

/// Hands out the consecutive parts of a compiled function's inputs.
class Parts {
 public:
  explicit Parts(Span all) : rest_(all) {}

  Arrays next(std::size_t count) {
    const Span part = rest_.first(count);
    rest_ = rest_.subspan(count);
    return {part.begin(), part.end()};
  }

  Arrays rest() { return next(rest_.size()); }

 private:
  Span rest_;
};

Array clipping_factor(Span gradients, const Array& share, double most) {
  Arrays squares;
  for (const Array& gradient : gradients) squares.push_back(reshape(sum(square(gradient)), {1}));
  return minimum(most / (sqrt(sum(concatenate(squares))) * share + 1e-6), 1);
}

}  // namespace

/// Totals are the sum of the losses so far, then that of each gradient.
struct Trainer::Steps {
  Steps(Loss loss, const Weights& weights, const Optimizer& optimizer, std::optional<double> clip)
      : loss(std::move(loss)), optimizer(optimizer), clip(clip), count(weights.size()) {
    for (const auto& [name, weight] : weights) {
      names.emplace(name, 0);
      for (const std::string_view moment : moment_names(optimizer)) {
        moments.push_back(fmt::format("{}.{}", name, moment));
      }
    }
  }

  [[nodiscard]] Arrays totals_with(const Arrays& before, const Array& loss_scale, Span weights,
                                   const Arrays& batch) const {
    const auto [value, gradients] =
        value_and_grad([&](const Weights& each) { return loss(each, batch) * loss_scale; },
                       named_like(names, weights));
    Arrays totals{reshape(value, {})};
    append(totals, arrays_of(gradients));
    for (std::size_t at = 0; at < before.size(); ++at) totals[at] = totals[at] + before[at];
    return totals;
  }

  /// From the loss's scale, the weights, the totals unless it is the first, and a batch.
  [[nodiscard]] ArrayFunction accumulation(bool first) const {
    return compile([this, first](const Arrays& inputs) {
      Parts parts(inputs);
      const Array loss_scale = parts.next(1)[0];
      const Arrays weights = parts.next(count);
      const Arrays before = parts.next(first ? 0 : 1 + count);
      return totals_with(before, loss_scale, weights, parts.rest());
    });
  }

  /// The same, after the rates, each batch's share and the moments. It gives the mean loss, and
  /// then each weight followed by its moments.
  [[nodiscard]] ArrayFunction completion(bool first) const {
    return compile([this, first](const Arrays& inputs) {
      Parts parts(inputs);
      const Array rates = parts.next(1)[0];
      const Array share = parts.next(1)[0];
      const Arrays all_moments = parts.next(moments.size());
      const Array loss_scale = parts.next(1)[0];
      const Arrays weights = parts.next(count);
      const Arrays before = parts.next(first ? 0 : 1 + count);
      const Arrays totals = totals_with(before, loss_scale, weights, parts.rest());

      const Span gradients = Span(totals).subspan(1);
      const Array scale = clip ? share * clipping_factor(gradients, share, *clip) : share;
      const Array factors = concatenate({rates, reshape(scale, {1})});
      Arrays results{totals[0] * share};
      Parts own(all_moments);
      for (std::size_t at = 0; at < count; ++at) {
        append(results, update(optimizer, weights[at], gradients[at],
                               own.next(moments.size() / count), factors));
      }
      return results;
    });
  }

  Loss loss;
  Optimizer optimizer;
  std::optional<double> clip;
  std::size_t count;
  Weights names;
  /// Weight by weight.
  std::vector<std::string> moments;
  ArrayFunction begin = accumulation(true);
  ArrayFunction add = accumulation(false);
  ArrayFunction alone = completion(true);
  ArrayFunction finish = completion(false);
};

Trainer::Trainer(Loss loss, State state, const Optimizer& optimizer, std::optional<double> clip,
                 Precision precision)
    : steps_(std::make_shared<Steps>(std::move(loss), state.weights, optimizer, clip)),
      state_(std::move(state)),
      precision_(precision) {
  check(optimizer);
  if (state_.weights.empty()) fail("Trainer: there are no weights");
  if (state_.steps < 0) fail("Trainer: the count of steps cannot be {}", state_.steps);
  if (clip && !(*clip > 0)) fail("Trainer: gradients cannot be clipped to a norm of {}", *clip);
  for (const auto& [name, weight] : state_.weights) {
    if (weight.dtype() != DType::f32) {
      fail("Trainer: the weight '{}' must be f32, not {}", name, name_of(weight.dtype()));
    }
    for (const std::string_view kind : moment_names(optimizer)) {
      const auto& [key, moment] =
          *state_.moments.emplace(fmt::format("{}.{}", name, kind), zeros(weight.shape())).first;
      if (moment.shape() != weight.shape() || moment.dtype() != DType::f32) {
        fail("Trainer: '{}' is {} {}, but its weight is f32 {}", key, name_of(moment.dtype()),
             to_string(moment.shape()), to_string(weight.shape()));
      }
    }
  }
}

Arrays Trainer::run_step(const std::vector<Arrays>& batches, double learning_rate,
                         double loss_scale) const {
  const auto number = [](double value) {
    return Array(std::vector{static_cast<float>(value)}, {});
  };
  Arrays inputs{rates_of(steps_->optimizer, learning_rate, state_.steps + 1),
                number(1 / (loss_scale * static_cast<double>(batches.size())))};
  for (const std::string& name : steps_->moments) inputs.push_back(state_.moments.at(name));

  Arrays totals;
  const auto with_batch = [&](Arrays head, const Arrays& batch) {
    head.push_back(number(loss_scale));
    append(head, arrays_of(state_.weights));
    append(head, totals);
    append(head, batch);
    return head;
  };
  for (const Arrays& batch : std::span(batches).first(batches.size() - 1)) {
    totals = (totals.empty() ? steps_->begin : steps_->add)(with_batch({}, batch));
  }
  return (totals.empty() ? steps_->alone : steps_->finish)(with_batch(inputs, batches.back()));
}

/// The state changes only afterwards, so a step that overflows is repeated rather than skipped.
Arrays Trainer::run_scaled_step(const std::vector<Arrays>& batches, double learning_rate) {
  constexpr std::int64_t steps_to_grow = 1000;
  constexpr double largest_scale = 1 << 24;
  if (++steps_at_scale_ > steps_to_grow && loss_scale_ < largest_scale) {
    loss_scale_ *= 2;
    steps_at_scale_ = 0;
  }
  const auto attempt = [&] { return run_step(batches, learning_rate, loss_scale_); };
  while (loss_scale_ >= 1) {
    if (auto results = unless_overflow(Precision::f16, attempt)) return *std::move(results);
    loss_scale_ /= 4;
    steps_at_scale_ = 0;
  }
  notice("the activations are too large for f16, so training goes on in f32");
  precision_ = Precision::f32;
  return run_step(batches, learning_rate, 1);
}

Array Trainer::step(const std::vector<Arrays>& batches, double learning_rate) {
  if (batches.empty()) fail("Trainer: a step needs a batch");
  const Arrays results = resolved(precision_) == Precision::f16 && can_round_activations()
                             ? run_scaled_step(batches, learning_rate)
                             : run_step(batches, learning_rate, 1);

  auto next = results.begin() + 1;
  auto name = steps_->moments.begin();
  for (auto& [key, weight] : state_.weights) {
    weight = *next++;
    for (std::size_t at = 0; at < steps_->moments.size() / steps_->count; ++at) {
      state_.moments.at(*name++) = *next++;
    }
  }
  ++state_.steps;
  return results.front();
}

}  // namespace shoal::nn
