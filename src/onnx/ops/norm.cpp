// Normalisations.

#include <shoal/nn.h>

#include <algorithm>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"
#include "ops/autodiff/custom.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

constexpr double microsoft_norm_epsilon = 1e-12;

/// The mean of `x` over some axes, and what remains of `x` and its variance without it.
struct Moments {
  Moments(const Array& x, const Axes& axes)
      : centre(mean(at_least_f32(x), axes, true)),
        centred(x - centre),
        variance(mean(square(centred), axes, true)) {}

  [[nodiscard]] Array inverse_deviation(double epsilon) const {
    return 1.0 / sqrt(variance + epsilon);
  }

  Array centre;
  Array centred;
  Array variance;
};

struct Affine {
  /// The whole of a batch norm.
  Affine(const Array& weight, const Array& bias, const Array& centre, const Array& variance,
         double epsilon)
      : scale(weight / sqrt(at_least_f32(variance) + epsilon)), shift(bias - centre * scale) {}

  Array scale;
  Array shift;
};

/// It uses the batch's own statistics, and moves the running ones towards them.
Kernel training_batch_norm(double epsilon, double momentum) {
  return [=](const Inputs& in) -> Outputs {
    const Array x = in[0].ndim() == 1 ? expand_dims(in[0], {1}) : in[0];
    Axes others = axes_from(x, 2);
    others.insert(others.begin(), 0);
    const Moments moments(x, others);
    const Array y = moments.centred * (moments.inverse_deviation(epsilon) * per_channel(in[1], x)) +
                    per_channel(in[2], x);
    const auto moved = [&](std::size_t input, const Array& seen) {
      const Array mixed = in[input] * momentum + reshape(seen, in[input].shape()) * (1 - momentum);
      return unrounded(mixed, in.value(input).type());
    };
    return {astype(reshape(y, in[0].shape()), x.dtype()), moved(3, moments.centre),
            moved(4, moments.variance)};
  };
}

Kernel build_batch_norm(Node& node) {
  const double epsilon = node.real("epsilon", default_norm_epsilon);
  const double momentum = node.real("momentum", 0.9);
  if (!node.flag("spatial", true)) unsupported("statistics for each element are not supported");
  // Before opset 14, the further outputs are what asks for training.
  if (node.flag("training_mode") || node.has_output(1) || node.has_output(2)) {
    if (node.opset() >= 14 && !node.flag("training_mode"))
      fail("its statistics need training_mode");
    return training_batch_norm(epsilon, momentum);
  }
  const Array* weight = node.constant_input(1);
  const Array* bias = node.constant_input(2);
  const Array* centre = node.constant_input(3);
  const Array* variance = node.constant_input(4);
  std::optional<Affine> folded;
  if (weight != nullptr && bias != nullptr && centre != nullptr && variance != nullptr) {
    folded.emplace(*weight, *bias, *centre, *variance, epsilon);
  }
  return [=](const Inputs& in) -> Outputs {
    const Affine affine = folded ? *folded : Affine(in[1], in[2], in[3], in[4], epsilon);
    // A vector is a batch with one channel.
    const Array x = in[0].ndim() == 1 ? expand_dims(in[0], {1}) : in[0];
    const Array y = x * per_channel(affine.scale, x) + per_channel(affine.shift, x);
    return {astype(in[0].ndim() == 1 ? squeeze(y, {1}) : y, x.dtype())};
  };
}

Kernel build_instance_norm(Node& node) {
  return [epsilon = node.real("epsilon", default_norm_epsilon)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array scale = per_channel(in[1], x);
    const Array shift = per_channel(in[2], x);
    return {normalize(x, axes_from(x, 2), &scale, &shift, epsilon)};
  };
}

Kernel build_group_norm(Node& node) {
  require_f32_stash(node);
  const double epsilon = node.real("epsilon", default_norm_epsilon);
  const std::int64_t groups = bounded("num_groups", node.integer("num_groups"), 1);
  const bool weights_per_group = node.opset() < 21;
  return [=](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    require_rank(x, 2);
    if (x.shape(1) % groups != 0) fail("{} channels do not make {} groups", x.shape(1), groups);
    const std::int64_t members = x.shape(1) / groups;
    const Array grouped = reshape(x, {x.shape(0), groups, members, span_size(x, 2, x.ndim())});
    const Shape weight_shape = {groups, weights_per_group ? 1 : members, 1};
    const Array scale = reshape(in[1], weight_shape);
    const Array shift = reshape(in[2], weight_shape);
    return {reshape(normalize(grouped, {2, 3}, &scale, &shift, epsilon), x.shape())};
  };
}

Kernel build_layer_norm(Node& node) {
  require_f32_stash(node);
  const double epsilon = node.real("epsilon", default_norm_epsilon);
  const std::int64_t axis = node.integer("axis", -1);
  const bool with_statistics = node.has_output(1) || node.has_output(2);
  return [=](const Inputs& in) -> Outputs {
    const Axes axes = axes_from(in[0], axis_of(in[0], axis));
    const Array y = normalize(in[0], axes, &in[1], in.find(2), epsilon);
    if (!with_statistics) return {y};
    const Moments moments(in[0], axes);
    return {y, convert_to(moments.centre, element_type(f32_code)),
            convert_to(moments.inverse_deviation(epsilon), element_type(f32_code))};
  };
}

/// Its outputs are the result, two statistics, and the sum that was normalised.
double skip_norm_epsilon(Node& node) {
  if (node.has_output(1) || node.has_output(2)) unsupported("its statistics are not supported");
  return node.real("epsilon", microsoft_norm_epsilon);
}

Kernel build_skip_layer_norm(Node& node) {
  return [epsilon = skip_norm_epsilon(node)](const Inputs& in) -> Outputs {
    const Array total = plus(in[0], in.find(4)) + in[1];
    return {normalize(total, {axis_of(total, -1)}, &in[2], in.find(3), epsilon), {}, {}, total};
  };
}

Kernel build_skip_rms_norm(Node& node) {
  return [epsilon = skip_norm_epsilon(node)](const Inputs& in) -> Outputs {
    const Array total = plus(in[0], in.find(3)) + in[1];
    return {rms_norm(total, in[2], epsilon), {}, {}, total};
  };
}

/// BERT's embeddings and their norm. It also counts each sequence's tokens.
Kernel embedding_norm(Node& node, bool quantized) {
  enum Input : std::uint8_t {
    tokens,
    segments,
    token_table,
    place_table,
    segment_table,
    scale,
    shift,
    mask,
    places
  };
  node.allow("mask_index_type");  // it says whether the counts are used
  return [quantized,
          epsilon = node.real("epsilon", microsoft_norm_epsilon)](const Inputs& in) -> Outputs {
    // In place of positions, the quantised form has the five weights' scales, then their zeros.
    const auto restored = [&](const Array& x, Input weights) {
      const std::size_t figure = places + weights - token_table;
      return quantized ? dequantize(x, in[figure], in.find(figure + 5)) : x;
    };
    const auto rows = [&](Input table, const Array& ids) {
      return restored(take(in[table], never_from_end(ids), 0), table);
    };
    if (in[tokens].ndim() != 2)
      fail("'input_ids' needs 2 axes, not {}", to_string(in[tokens].shape()));
    const bool has_places = !quantized && in.find(places) != nullptr;
    Array total = rows(token_table, in[tokens]) +
                  rows(place_table, has_places ? in[places] : arange(0, in[tokens].shape(1)));
    if (in.find(segments) != nullptr) total = total + rows(segment_table, in[segments]);
    const Array counts = in.find(mask) != nullptr
                             ? astype(sum(equal(in[mask], 1), Axes{1}), DType::i32)
                             : zeros({total.shape(0)}, DType::i32);
    return {layer_norm(total, restored(in[scale], scale), restored(in[shift], shift), epsilon),
            counts, total};
  };
}

Kernel build_embedding_norm(Node& node) { return embedding_norm(node, false); }
Kernel build_quantized_embedding_norm(Node& node) { return embedding_norm(node, true); }

Kernel build_rms_norm(Node& node) {
  require_f32_stash(node);
  const double epsilon = node.real("epsilon", default_norm_epsilon);
  return [epsilon, axis = node.integer("axis", -1)](const Inputs& in) -> Outputs {
    const Axes axes = axes_from(in[0], axis_of(in[0], axis));
    const ElementType& type = in.value(1).type();
    if (axes.size() == 1 && in[1].shape() == Shape{in[0].shape(-1)}) {
      return {unrounded(rms_norm(in[0], in[1], epsilon), type)};
    }
    const Array x = at_least_f32(in[0]);
    return {unrounded(x / sqrt(mean(square(x), axes, true) + epsilon) * in[1], type)};
  };
}

Kernel build_mean_variance_norm(Node& node) {
  const double epsilon = node.real("epsilon", 1e-9);
  return [epsilon,
          axes = node.integers("axes").value_or(Shape{0, 2, 3})](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Moments moments(x, axes.empty() ? axes_from(x, 0) : axes_of(axes, x.ndim()));
    return {astype(moments.centred / (norm_root(moments.variance) + epsilon), x.dtype())};
  };
}

Kernel build_lp_norm(Node& node) {
  const std::int64_t p = node.integer("p", 2);
  if (p != 1 && p != 2) fail("'p' must be 1 or 2, not {}", p);
  return [p, axis = node.integer("axis", -1)](const Inputs& in) -> Outputs {
    const Array x = at_least_f32(in[0]);
    const Axes axes = {axis_of(x, axis)};
    const Array norm = p == 1 ? sum(abs(x), axes, true) : norm_root(sum(square(x), axes, true));
    return {astype(x / where(equal(norm, 0), 1, norm), in[0].dtype())};
  };
}

Kernel build_lrn(Node& node) {
  const std::int64_t size = bounded("size", node.integer("size"), 1);
  const double alpha = node.real("alpha", 1e-4);
  const double beta = node.real("beta", 0.75);
  const double bias = node.real("bias", 1);
  return [=](const Inputs& in) -> Outputs {
    return {nn::local_response_norm(in[0], size, alpha, beta, bias)};
  };
}

constexpr Operator norm_rows[] = {
    {"BatchNormalization", build_batch_norm, 5, 5, 3},
    {"GroupNormalization", build_group_norm, 3},
    {"InstanceNormalization", build_instance_norm, 3},
    {"LRN", build_lrn},
    {"LayerNormalization", build_layer_norm, 2, 3, 3},
    {"LpNormalization", build_lp_norm},
    {"MeanVarianceNormalization", build_mean_variance_norm},
    {"RMSNormalization", build_rms_norm, 2},
    {"SimplifiedLayerNormalization", build_rms_norm, 2},
    {"com.microsoft.EmbedLayerNormalization", build_embedding_norm, 1, 9, 3},
    {"com.microsoft.QEmbedLayerNormalization", build_quantized_embedding_norm, 1, 18, 2},
    {"com.microsoft.SkipLayerNormalization", build_skip_layer_norm, 3, 5, 4},
    {"com.microsoft.SkipSimplifiedLayerNormalization", build_skip_rms_norm, 3, 4, 4},
};

}  // namespace

Array normalize(const Array& x, const Axes& axes, const Array* scale, const Array* shift,
                double epsilon) {
  // Whether it has one value, or none, for each set of elements that is normalised.
  const auto is_per_instance = [&](const Array* given) {
    if (given == nullptr) return true;
    const int missing = x.ndim() - given->ndim();
    return broadcast_shapes("norm", x.shape(), given->shape()) == x.shape() &&
           std::ranges::all_of(
               axes, [&](int axis) { return axis < missing || given->shape(axis - missing) == 1; });
  };
  const bool along_rows = axes == Axes{x.ndim() - 1};
  if (is_per_instance(scale) && is_per_instance(shift) &&
      (!along_rows || (scale && scale->ndim() > 1))) {
    return astype(instance_norm(x, axes, scale ? *scale : 1, shift ? *shift : 0, epsilon),
                  x.dtype());
  }
  std::optional<Array> y;
  if (along_rows) {
    const Shape row = {x.shape(-1)};
    const auto fits = [&](const Array* vector) {
      return vector != nullptr && vector->shape() == row && vector->dtype() == x.dtype();
    };
    // A scale that has to be applied afterwards takes the shift with it.
    const bool own_scale = fits(scale);
    const bool own_shift = fits(shift) && (own_scale || scale == nullptr);
    y = layer_norm(x, own_scale ? *scale : ones(row, x.dtype()),
                   own_shift ? *shift : zeros(row, x.dtype()), epsilon);
    if (own_scale) scale = nullptr;
    if (own_shift) shift = nullptr;
  } else {
    y = instance_norm(at_least_f32(x), axes, 1, 0, epsilon);
  }
  if (scale != nullptr) y = *y * *scale;
  if (shift != nullptr) y = *y + *shift;
  return astype(*y, x.dtype());
}

std::span<const Operator> norm_operators() { return norm_rows; }

}  // namespace shoal::onnx
