// GELU, and the angle of a complex number.

#include <algorithm>
#include <numbers>

#include "onnx/ops/operators.h"
#include "onnx/patterns/matcher.h"

namespace shoal::onnx {
namespace {

/// The constants of `1 + erf(x / sqrt(2))`, if `slot` is that.
std::optional<Operands> erf_term(const Matcher& match, Slot slot, Slot x) {
  const auto sum = match.with_constant(slot, "Add");
  if (!sum || !match.equals(sum->right, 1)) return std::nullopt;
  const auto argument = match.unary(sum->left, "Erf");
  if (!argument) return std::nullopt;
  const auto quotient = match.binary(*argument, "Div");
  const auto scaled = quotient ? quotient : match.with_constant(*argument, "Mul");
  const double factor = quotient ? std::numbers::sqrt2 : 1 / std::numbers::sqrt2;
  if (!scaled || scaled->left != x || !match.equals(scaled->right, factor)) return std::nullopt;
  return Operands{sum->right, scaled->right};
}

}  // namespace

/// The product of x, a half and the erf term, in any order.
bool fuse_gelu(const Matcher& match, Step& step) {
  for (const Operands& outer : Operands{step.inputs[0], step.inputs[1]}.both_ways()) {
    const std::optional<Operands> inner = match.binary(outer.left, "Mul");
    if (!inner) continue;
    std::array factors = {inner->left, inner->right, outer.right};
    std::ranges::sort(factors);
    do {
      const auto [x, half, term] = factors;
      const auto constants = match.equals(half, 0.5) ? erf_term(match, term, x) : std::nullopt;
      if (!constants) continue;
      const bool adds_axis =
          std::ranges::any_of(std::array{half, constants->left, constants->right},
                              [&](Slot slot) { return match.constant(slot)->ndim() == 1; });
      step.inputs = {x};
      step.kernel = [adds_axis](const Inputs& in) -> Outputs {
        return {gelu(adds_axis && in[0].ndim() == 0 ? reshape(in[0], {1}) : in[0])};
      };
      return true;
    } while (std::ranges::next_permutation(factors).found);
  }
  return false;
}

/// PyTorch exports `atan2(y, x)` in a form that differs from it where `y` is exactly 0: it gives
/// NaN at the origin, and -π to the left of it. An FFT that leaves rounding noise hides that, but
/// one that gives a real signal's spectrum its exact zeros does not.
///
///   Where(x < 0, Where(y > 0, angle + π, angle - π), angle), where angle = Atan(y / x)
bool fuse_angle(const Matcher& match, Step& step) {
  const Slot angle = step.inputs[2];
  const auto slope = match.unary(angle, "Atan", 3);
  const auto parts = slope ? match.binary(*slope, "Div") : std::nullopt;
  const Step* reflected = match.producer(step.inputs[1], "Where");
  if (!parts || reflected == nullptr) return false;
  const auto is = [&](Slot slot, std::string_view type, Slot left, double right) {
    const auto operands = match.binary(slot, type);
    return operands && operands->left == left && match.equals(operands->right, right) &&
           match.constant(operands->right)->ndim() == 0;
  };
  constexpr double pi = std::numbers::pi;
  if (!is(step.inputs[0], "Less", parts->right, 0) ||
      !is(reflected->inputs[0], "Greater", parts->left, 0) ||
      !is(reflected->inputs[1], "Add", angle, pi) || !is(reflected->inputs[2], "Sub", angle, pi)) {
    return false;
  }
  step.inputs = {parts->left, parts->right};
  step.kernel = [](const Inputs& in) -> Outputs {
    const Array& y = in[0];
    const Array& x = in[1];
    const Array within = where(equal(abs(x) + abs(y), 0), 0, arctan(y / x));
    return {where(less(x, 0), where(less(y, 0), within - pi, within + pi), within)};
  };
  return true;
}

}  // namespace shoal::onnx
