// GELU, and the angle of a complex number.

#include <algorithm>
#include <numbers>

#include "onnx/matcher.h"
#include "onnx/operators.h"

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

/// PyTorch exports `atan2(y, x)` as `Where(x < 0, ..., Atan(y / x))`, which is NaN at the origin.
/// An FFT that leaves rounding noise in an empty bin hides that; one that gives exact zeros does
/// not.
bool fuse_angle(const Matcher& match, Step& step) {
  const auto on_left = match.binary(step.inputs[0], "Less");
  const auto slope = match.unary(step.inputs[2], "Atan", Matcher::any_readers);
  const auto parts = slope ? match.binary(*slope, "Div") : std::nullopt;
  if (!on_left || !parts || on_left->left != parts->right || !match.equals(on_left->right, 0)) {
    return false;
  }
  step.inputs.insert(step.inputs.end(), {parts->left, parts->right});
  step.kernel = [](const Inputs& in) -> Outputs {
    const Array at_origin = equal(abs(in[3]) + abs(in[4]), 0);
    return {where(in[0], in[1], where(at_origin, 0, in[2]))};
  };
  return true;
}

}  // namespace shoal::onnx
