// Layer and instance norms, with the scale and shift that follow them. Where those come from
// another input, the whole is an AdaIN.

#include "onnx/ops/operators.h"
#include "onnx/patterns/matcher.h"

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

std::optional<Standardized> standardized_at(const Matcher& match, Slot slot, int readers) {
  if (const Step* step = match.producer(slot, "InstanceNormalization", readers)) {
    const double epsilon = match.node_of(*step).real("epsilon", default_norm_epsilon);
    return Standardized{step->inputs[0], {}, epsilon, step->inputs[1], step->inputs[2]};
  }
  const auto quotient = match.binary(slot, "Div", readers);
  const auto root = quotient ? match.unary(quotient->right, "Sqrt") : std::nullopt;
  const auto padded = root ? match.with_constant(*root, "Add") : std::nullopt;
  if (!padded) return std::nullopt;
  const auto epsilon = match.scalar(padded->right);
  const auto variance = mean_at(match, padded->left);
  if (!epsilon || !variance) return std::nullopt;

  const Slot centred = quotient->left;
  const auto power = match.binary(variance->of, "Pow");
  const auto product = match.binary(variance->of, "Mul");
  const bool by_power = power && power->left == centred && match.equals(power->right, 2);
  const bool by_product = product && product->left == centred && product->right == centred;
  if (!by_power && !by_product) return std::nullopt;

  const auto difference = match.binary(centred, "Sub", by_power ? 2 : 3);
  const auto centre = difference ? mean_at(match, difference->right) : std::nullopt;
  if (!centre || centre->of != difference->left || centre->axes != variance->axes) return {};
  return Standardized{centre->of, centre->axes, *epsilon};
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

}  // namespace shoal::onnx
