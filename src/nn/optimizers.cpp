#include "nn/optimizers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/common.h"

namespace shoal::nn {
namespace {

double decay_of(const Array& weight, double decay) { return weight.ndim() >= 2 ? decay : 0; }

void check_range(std::string_view name, double value, double end) {
  if (!(value >= 0 && value < end)) fail("optimizer: {} cannot be {}", name, value);
}

}  // namespace

void check(const Optimizer& optimizer) {
  std::visit([](const auto& any) { check_range("weight_decay", any.weight_decay, HUGE_VAL); },
             optimizer);
  if (const auto* adam = std::get_if<AdamW>(&optimizer)) {
    check_range("beta1", adam->beta1, 1);
    check_range("beta2", adam->beta2, 1);
    check_range("epsilon", adam->epsilon, HUGE_VAL);
  } else {
    check_range("momentum", std::get<Sgd>(optimizer).momentum, 1);
  }
}

std::vector<std::string_view> moment_names(const Optimizer& optimizer) {
  if (std::holds_alternative<AdamW>(optimizer)) return {"mean", "square"};
  if (std::get<Sgd>(optimizer).momentum > 0) return {"velocity"};
  return {};
}

Array rates_of(const Optimizer& optimizer, double learning_rate, std::int64_t step) {
  check_range("the learning rate", learning_rate, HUGE_VAL);
  std::vector rates{static_cast<float>(learning_rate)};
  if (const auto* adam = std::get_if<AdamW>(&optimizer)) {
    rates.push_back(static_cast<float>(1 / (1 - std::pow(adam->beta1, step))));
    rates.push_back(static_cast<float>(1 / (1 - std::pow(adam->beta2, step))));
  }
  return {rates, {std::ssize(rates)}};
}

Arrays update(const Optimizer& optimizer, const Array& weight, const Array& gradient,
              const Arrays& moments, const Array& factors) {
  if (const auto* sgd = std::get_if<Sgd>(&optimizer)) {
    const Array rate = nth(factors, 0, 0);
    const Array pull = gradient * nth(factors, 0, 1) + weight * decay_of(weight, sgd->weight_decay);
    if (moments.empty()) return {weight - pull * rate};
    const Array velocity = moments[0] * sgd->momentum + pull;
    return {weight - velocity * rate, velocity};
  }
  const auto& adam = std::get<AdamW>(optimizer);
  const primitive::AdamStep step{adam.beta1, adam.beta2, adam.epsilon,
                                 decay_of(weight, adam.weight_decay)};
  return Node::make_several(step, 3, weight.shape(),
                            {weight, gradient, moments[0], moments[1], factors});
}

double Schedule::operator()(std::int64_t step) const {
  if (step < warm_up)
    return peak * static_cast<double>(step + 1) / static_cast<double>(warm_up + 1);
  if (step >= steps) return last;
  const double done = static_cast<double>(step - warm_up) / static_cast<double>(steps - warm_up);
  return std::lerp(peak, last,
                   fall == Fall::linear ? done : (1 - std::cos(std::numbers::pi * done)) / 2);
}

}  // namespace shoal::nn
