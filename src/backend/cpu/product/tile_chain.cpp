#include "backend/cpu/product/tile_chain.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace shoal::cpu {
namespace {

std::span<const int> arguments_of(const Expression::Step& step) {
  return std::span(step.arguments).first(info_of(step.op).arity);
}

/// The step that reads `value`, if only one does, and only once.
std::optional<int> only_reader(const Expression& expression, int value) {
  std::optional<int> reader;
  for (int index = value + 1; index < std::ssize(expression.steps); ++index) {
    for (const int argument : arguments_of(expression.steps[index])) {
      if (argument != value) continue;
      if (reader) return std::nullopt;
      reader = index;
    }
  }
  return reader;
}

/// With the step `value` as the product, and without the steps that only led to it.
Expression starting_from(Expression expression, int value) {
  std::vector<Expression::Step> steps = std::exchange(expression.steps, {});
  steps[value] = {Op::product, steps[value].dtype};
  std::vector<bool> needed(steps.size());
  needed.back() = true;
  for (std::size_t index = steps.size(); index-- > 0;) {
    if (!needed[index]) continue;
    for (const int argument : arguments_of(steps[index])) needed[argument] = true;
  }
  std::vector<int> places(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!needed[index]) continue;
    places[index] = static_cast<int>(expression.steps.size());
    Expression::Step& step = expression.steps.emplace_back(steps[index]);
    for (int at = 0; at < info_of(step.op).arity; ++at) {
      step.arguments.at(at) = places[step.arguments.at(at)];
    }
  }
  return expression;
}

}  // namespace

TileChain::TileChain(const Launch& launch, std::int64_t row_size) : row_size_(row_size) {
  const std::vector<Expression::Step>& steps = launch.expression.steps;
  auto value = static_cast<int>(std::ranges::find(steps, Op::product, &Expression::Step::op) -
                                steps.begin());
  while (links_.size() < most_steps) {
    const std::optional<int> reader = only_reader(launch.expression, value);
    const std::optional<Link> link = reader ? link_of(launch, value, *reader) : std::nullopt;
    if (!link) break;
    links_.push_back(*link);
    value = *reader;
  }
  if (value + 1 == std::ssize(steps)) return;
  Launch remaining = launch;
  remaining.expression = starting_from(launch.expression, value);
  rest_.emplace(remaining);
}

std::optional<TileChain::Link> TileChain::link_of(const Launch& launch, int value,
                                                  int reader) const {
  const Expression::Step& step = launch.expression.steps[reader];
  const bool is_first = step.arguments[0] == value;
  // A maximum's order decides between 0 and -0.
  const bool bounds = is_first && (step.op == Op::maximum || step.op == Op::minimum);
  if (step.op != Op::add && step.op != Op::multiply && !bounds) return std::nullopt;
  const Expression::Step& operand = launch.expression.steps[step.arguments[is_first ? 1 : 0]];
  if (step.dtype != DType::f32 || operand.dtype != DType::f32) return std::nullopt;

  if (operand.op == Op::scalar) {
    float scalar = 0;
    std::memcpy(&scalar, &launch.expression.scalars[operand.arguments[0]], sizeof scalar);
    if (std::isnan(scalar)) return std::nullopt;
    Link link{step.op, Reach::scalar};
    link.repeated.fill(scalar);
    return link;
  }
  if (operand.op != Op::input || bounds) return std::nullopt;
  const Layout view = launch.inputs[operand.arguments[0]].layout.collapsed();
  const bool is_row = view.rank() == 2 && view.shape[1] == row_size_ && view.strides[0] == 0 &&
                      view.strides[1] == 1;
  if (!is_row && !view.is_dense()) return std::nullopt;
  return Link{step.op, is_row ? Reach::row : Reach::whole, operand.arguments[0], view};
}

std::span<const TileStep> TileChain::bind(Inputs inputs, std::int64_t first, Steps& steps) const {
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const Link& link = links_[index];
    if (link.reach == Reach::scalar) {
      steps[index] = {link.op, link.repeated.data(), 0, 0};
      continue;
    }
    const auto* const operand = first_element<float>(inputs[link.input], link.view);
    steps[index] = link.reach == Reach::row ? TileStep{link.op, operand + first % row_size_, 0, 1}
                                            : TileStep{link.op, operand + first, row_size_, 1};
  }
  return std::span(steps).first(links_.size());
}

}  // namespace shoal::cpu
