// Layer, RMS and instance norms, with the scale and shift that follow them. Where those come from
// another input, the whole is an AdaIN.

#include "onnx/ops/operators.h"
#include "onnx/patterns/matcher.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

struct Mean {
  Slot of;
  Shape axes;
};

/// (x - mean) / sqrt(variance + epsilon)
struct Standardized {
  Slot x;
  Shape axes;  ///< empty for an InstanceNormalization node
  double epsilon;
  Slot channel_scale = omitted;
  Slot channel_shift = omitted;
};

std::optional<Mean> mean_at(const Matcher& match, Slot slot) {
  const Step* step = match.producer(slot, "ReduceMean");
  if (step == nullptr) return std::nullopt;
  Node node = match.node_of(*step);
  const std::optional<Shape> axes = node.list("axes", 1).fixed();
  if (!axes || axes->empty() || !node.flag("keepdims", true)) return std::nullopt;
  return Mean{step->inputs[0], *axes};
}

/// sqrt(mean(x * x) + epsilon)
struct RootMeanSquare {
  Slot x;
  Shape axes;
  double epsilon;
  /// How often it reads `x`.
  int reads;
};

std::optional<RootMeanSquare> root_mean_square_at(const Matcher& match, Slot slot) {
  const auto root = match.unary(slot, "Sqrt");
  const auto padded = root ? match.with_constant(*root, "Add") : std::nullopt;
  if (!padded) return std::nullopt;
  const auto epsilon = match.scalar(padded->right);
  const auto mean = mean_at(match, padded->left);
  if (!epsilon || !mean) return std::nullopt;
  if (const auto power = match.binary(mean->of, "Pow"); power && match.equals(power->right, 2)) {
    return RootMeanSquare{power->left, mean->axes, *epsilon, 1};
  }
  const auto product = match.binary(mean->of, "Mul");
  if (!product || product->left != product->right) return std::nullopt;
  return RootMeanSquare{product->left, mean->axes, *epsilon, 2};
}

/// x / rms(x), or x times the reciprocal of that.
std::optional<RootMeanSquare> over_rms_at(const Matcher& match, Slot slot, int readers) {
  const auto of = [&](Slot x, Slot divisor) {
    const auto rms = root_mean_square_at(match, divisor);
    return rms && rms->x == x ? rms : std::nullopt;
  };
  if (const auto quotient = match.binary(slot, "Div", readers))
    return of(quotient->left, quotient->right);
  const std::optional<Operands> product = match.binary(slot, "Mul", readers);
  if (!product) return std::nullopt;
  for (const auto [x, factor] : product->both_ways()) {
    if (const auto divisor = match.unary(factor, "Reciprocal")) return of(x, *divisor);
    const auto inverse = match.binary(factor, "Div");
    if (inverse && match.equals(inverse->left, 1)) return of(x, inverse->right);
  }
  return std::nullopt;
}

std::optional<Standardized> standardized_at(const Matcher& match, Slot slot, int readers) {
  if (const Step* step = match.producer(slot, "InstanceNormalization", readers)) {
    const double epsilon = match.node_of(*step).real("epsilon", default_norm_epsilon);
    return Standardized{step->inputs[0], {}, epsilon, step->inputs[1], step->inputs[2]};
  }
  const auto variance = over_rms_at(match, slot, readers);
  if (!variance) return std::nullopt;
  const auto difference = match.binary(variance->x, "Sub", variance->reads + 1);
  const auto centre = difference ? mean_at(match, difference->right) : std::nullopt;
  if (!centre || centre->of != difference->left || centre->axes != variance->axes) return {};
  return Standardized{centre->of, centre->axes, variance->epsilon};
}

struct Norm {
  Standardized core;
  Slot scale = omitted;
  Slot shift = omitted;
};

std::optional<Norm> scaled_norm_at(const Matcher& match, Slot slot, int readers) {
  if (const auto bare = standardized_at(match, slot, readers)) return Norm{*bare};
  const std::optional<Operands> product = match.binary(slot, "Mul", readers);
  if (!product) return std::nullopt;
  for (const auto [norm, scale] : product->both_ways()) {
    // Several styles of one array each take its statistics: that reads less than storing it would.
    const int sharers = match.constant(scale) != nullptr ? 1 : Matcher::any_readers;
    if (const auto core = standardized_at(match, norm, sharers)) return Norm{*core, scale};
  }
  return std::nullopt;
}

std::optional<Norm> shifted_at(const Matcher& match, Slot slot) {
  const std::optional<Operands> sum = match.binary(slot, "Add", Matcher::any_readers);
  if (!sum) return scaled_norm_at(match, slot, Matcher::any_readers);
  for (const auto [scaled, shift] : sum->both_ways()) {
    if (const auto norm = scaled_norm_at(match, scaled, 1))
      return Norm{norm->core, norm->scale, shift};
  }
  return std::nullopt;
}

/// An InstanceNormalization, whose own weights fold into the scale and shift that follow.
Array styled_instance_norm(const Inputs& in, double epsilon) {
  const Array& x = in[0];
  Array scale = per_channel(in[3], x);
  Array shift = per_channel(in[4], x);
  if (const Array* style = in.find(1)) {
    scale = scale * *style;
    shift = shift * *style;
  }
  if (const Array* style = in.find(2)) shift = shift + *style;
  return normalize(x, axes_from(x, 2), &scale, &shift, epsilon);
}

}  // namespace

bool fuse_norm(const Matcher& match, Step& step) {
  const std::optional<Norm> found = shifted_at(match, step.outputs[0]);
  if (!found) return false;
  const Standardized& core = found->core;
  step.inputs = {core.x, found->scale, found->shift, core.channel_scale, core.channel_shift};
  step.kernel = [axes = core.axes, epsilon = core.epsilon](const Inputs& in) -> Outputs {
    if (axes.empty()) return {styled_instance_norm(in, epsilon)};
    return {normalize(in[0], axes_of(axes, in[0].ndim()), in.find(1), in.find(2), epsilon)};
  };
  return true;
}

bool fuse_rms_norm(const Matcher& match, Step& step) {
  std::optional<RootMeanSquare> found = over_rms_at(match, step.outputs[0], Matcher::any_readers);
  Slot weight = omitted;
  if (const auto scaled = match.with_constant(step.outputs[0], "Mul", Matcher::any_readers)) {
    found = over_rms_at(match, scaled->left, 1);
    weight = scaled->right;
  }
  if (!found) return false;
  step.inputs = {found->x, weight};
  step.kernel = [axes = found->axes, epsilon = found->epsilon](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array weight = in.find(1) != nullptr ? in[1] : Array(1);
    const Axes along = axes_of(axes, x.ndim());
    if (along != Axes{x.ndim() - 1} || x.size() == 0) {
      return {x / sqrt(mean(square(x), along, true) + epsilon) * weight};
    }
    const bool is_row = weight.ndim() == 0 || weight.shape() == Shape{x.shape(-1)};
    return {is_row ? rms_norm(x, weight, epsilon) : rms_norm(x, 1, epsilon) * weight};
  };
  return true;
}

}  // namespace shoal::onnx
