// Brings every matmul and convolution into the one form of work::Product.

#include <algorithm>
#include <numeric>

#include "graph/half_storage.h"
#include "graph/lower.h"

namespace shoal {
namespace {

work::Product plain_rows(std::int64_t rows) {
  return {.passes = {Pass{{}, {.count = rows}}}, .output_width = rows};
}

/// Both operands as [outer, inner, 1, 1, rows, columns], if their batches fit in two axes.
bool split_batches(Value& a, Value& b) {
  const Shape batch(a.layout.shape.begin(), a.layout.shape.end() - 2);
  const auto view = [](const Layout& layout, std::int64_t outer, std::int64_t inner) {
    return layout.reshaped({outer, inner, 1, 1, layout.shape.end()[-2], layout.shape.back()});
  };
  const std::int64_t count = element_count(batch);
  std::int64_t outer = 1;
  for (std::size_t axis = 0; axis <= batch.size(); ++axis) {
    auto a_view = view(a.layout, outer, count / outer);
    auto b_view = view(b.layout, outer, count / outer);
    if (a_view && b_view) {
      a.layout = *a_view;
      b.layout = *b_view;
      return true;
    }
    if (axis < batch.size()) outer *= batch[axis];
  }
  return false;
}

/// `a` as one batch of rows.
Value as_rows(Plan& plan, Value a) {
  const std::int64_t depth = a.layout.shape.back();
  const Shape rows{1, 1, 1, 1, a.layout.size() / depth, depth};
  if (!a.layout.reshaped(rows)) a = dense_in_order(plan, a, row_major_order(a.layout.rank()));
  return a.viewed_as(a.layout.reshaped(rows).value());
}

OpenLaunch lower_block_matmul(Plan& plan, const Node& node, const work::Product::Blocks& blocks,
                              const std::vector<Value>& inputs) {
  const Value a = as_rows(plan, inputs[0]);
  Value b = dense_in_order(plan, inputs[1], row_major_order(2));
  b.layout = b.layout.reshaped({1, 1, 1, 1, b.layout.shape[0], b.layout.shape[1]})
                 .value()
                 .permuted({0, 1, 2, 3, 5, 4});
  work::Product product = plain_rows(a.layout.shape[work::Product::x]);
  product.blocks = blocks;
  product.half = rounds_operands(node) && b.constant &&
                 plan.backend().capabilities().has_matrix_units() &&
                 blocks_suit_f16(plan.captured(b.slot), b.layout, blocks.format);
  return {"matmul_q" + std::to_string(blocks.format.bits),
          std::move(product),
          {a, b},
          row_major_order(static_cast<int>(node.shape.size()))};
}

OpenLaunch lower_matmul(Plan& plan, const Node& node, Value a, Value b) {
  if (a.layout.rank() == 1) a.layout = a.layout.with_unit_axis(0);
  if (b.layout.rank() == 1) b.layout = b.layout.with_unit_axis(1);
  const std::int64_t depth = a.layout.shape.back();
  const std::int64_t columns = b.layout.shape.back();
  const auto make_dense = [&](Value& value) {
    value = dense_in_order(plan, value, row_major_order(value.layout.rank()));
  };

  if (b.layout.size() == depth * columns) {
    // One matrix serves the whole batch, which is then only more rows.
    a = as_rows(plan, a);
    b.layout = b.layout.reshaped({1, 1, 1, 1, depth, columns}).value();
  } else {
    const Shape batch =
        broadcast_shapes("matmul", {a.layout.shape.begin(), a.layout.shape.end() - 2},
                         {b.layout.shape.begin(), b.layout.shape.end() - 2});
    for (Value* operand : {&a, &b}) {
      Shape shape = batch;
      shape.insert(shape.end(), operand->layout.shape.end() - 2, operand->layout.shape.end());
      // A packed copy for every batch size that comes would grow without bound.
      operand->constant &= element_count(shape) == operand->layout.size();
      operand->layout = operand->layout.broadcast(shape);
    }
    if (!split_batches(a, b)) {
      make_dense(a);
      make_dense(b);
      split_batches(a, b);
    }
  }
  return {"matmul",
          plain_rows(a.layout.shape[work::Product::x]),
          {a, b},
          row_major_order(static_cast<int>(node.shape.size()))};
}

/// The outputs of a transposed convolution that are `stride` apart all use the same taps, and are a
/// plain convolution of the input with those.
std::vector<Sweep> transposed_phases(const Sweep& plain) {
  const std::int64_t stride = plain.input_step;
  const std::int64_t dilation = plain.input_tap_step;
  const std::int64_t padding = -plain.input_first;
  const std::int64_t common = std::gcd(stride, dilation);
  std::vector<Sweep> phases;
  for (std::int64_t phase = 0; phase < std::min(stride, plain.count); ++phase) {
    Sweep sweep{.count = ceil_div(plain.count - phase, stride),
                .taps = 0,
                .input_tap_step = -dilation / common,
                .kernel_step = stride / common,
                .output_first = phase,
                .output_step = stride};
    for (std::int64_t tap = 0; tap < std::min(plain.taps, sweep.kernel_step); ++tap) {
      if (const std::int64_t reach = phase + padding - tap * dilation; reach % stride == 0) {
        sweep.kernel_first = tap;
        sweep.input_first = reach / stride;
        sweep.taps = ceil_div(plain.taps - tap, sweep.kernel_step);
      }
    }
    phases.push_back(sweep);
  }
  return phases;
}

/// As [1, group, kernel y, kernel x, depth, column].
Layout weight_view(Layout weight, const primitive::Conv& conv) {
  if (weight.rank() == 3) weight = weight.with_unit_axis(2);
  const Shape& shape = weight.shape;
  const Layout split =
      weight.reshaped({1, conv.groups, shape[0] / conv.groups, shape[1], shape[2], shape[3]})
          .value();
  return split.permuted(conv.transposed ? AxisOrder{0, 1, 4, 5, 2, 3}
                                        : AxisOrder{0, 1, 4, 5, 3, 2});
}

OpenLaunch lower_conv(Plan& plan, const Node& node, const primitive::Conv& conv, Value image,
                      Value weight) {
  // Kernels gather so few channels one by one in any layout, so a picture needs no copy.
  constexpr std::int64_t few_channels = 3;

  const Shape kernel(weight.layout.shape.begin() + 2, weight.layout.shape.end());
  const Pass plain = window_pass(conv.window, kernel, node.shape);
  const std::int64_t channels = image.layout.shape[1];
  const auto all_are = [](const Shape& values, std::int64_t expected) {
    return std::ranges::count(values, expected) == std::ssize(values);
  };

  work::Product product{
      .passes = {}, .output_height = plain.y.count, .output_width = plain.x.count};
  product.grouped = conv.groups > 1;
  product.depthwise = product.grouped && conv.groups == channels && conv.groups == node.shape[1];
  product.windowed = product.depthwise || !all_are(kernel, 1) || !all_are(conv.window.stride, 1) ||
                     !all_are(conv.window.pad_before, 0) || !all_are(conv.window.pad_after, 0);
  if (conv.transposed) {
    for (const Sweep& y : transposed_phases(plain.y)) {
      for (const Sweep& x : transposed_phases(plain.x)) product.passes.push_back({y, x});
    }
  } else {
    product.passes.push_back(plain);
  }

  const AxisOrder order = channels_last(image.layout.rank());
  if (product.windowed && !product.grouped && channels <= few_channels) {
    image.layout = image.layout.permuted(order);
  } else {
    image = dense_in_order(plan, image, order);
  }
  if (image.layout.rank() == 3) image.layout = image.layout.with_unit_axis(1);
  Shape pixels(image.layout.shape.begin(), image.layout.shape.end() - 1);
  if (!product.windowed) {
    pixels = {1, 1, element_count(pixels)};
    product = plain_rows(pixels[2]);
    product.grouped = conv.groups > 1;
  }
  image.layout =
      image.layout
          .reshaped({1, pixels[0], pixels[1], pixels[2], conv.groups, channels / conv.groups})
          .value()
          .permuted({0, 4, 1, 2, 3, 5});
  weight.layout = weight_view(weight.layout, conv);

  const char* name = conv.transposed ? "conv_transpose" : product.depthwise ? "depthwise" : "conv";
  return {name, std::move(product), {image, weight}, order};
}

/// Adds the norm's weight, and any gate's matrix.
OpenLaunch with_norm(Plan& plan, OpenLaunch launch, const work::Product::Norm& norm,
                     const std::vector<Value>& inputs) {
  auto& product = std::get<work::Product>(launch.work);
  product.norm = norm;
  product.half = false;
  launch.name = (norm.gated ? "rms_norm+gated_" : "rms_norm+") + launch.name;
  launch.inputs.push_back(dense_in_order(plan, inputs[2], {0}));
  if (!norm.gated) return launch;
  Value gate = inputs[3];
  gate.layout =
      gate.layout.reshaped({1, 1, 1, 1, gate.layout.shape[0], gate.layout.shape[1]}).value();
  if (product.blocks) gate.layout = gate.layout.permuted({0, 1, 2, 3, 5, 4});
  launch.inputs.push_back(gate);
  return launch;
}

/// Rounds constant f32 weights, unless f16's range does not suit them.
bool round_weights(Plan& plan, Value& weights) {
  if (!weights.constant || weights.layout.dtype == DType::f16) return true;
  std::shared_ptr<Storage> halves = narrowed(plan.captured(weights.slot));
  if (!halves) return false;
  weights.slot = plan.capture(std::move(halves));
  weights.layout.dtype = DType::f16;
  return true;
}

}  // namespace

OpenLaunch lower_product(Plan& plan, const Node& node, const std::vector<Value>& inputs) {
  const auto* matmul = std::get_if<primitive::MatMul>(&node.primitive);
  if (matmul != nullptr && matmul->norm) {
    return with_norm(plan,
                     matmul->blocks ? lower_block_matmul(plan, node, *matmul->blocks, inputs)
                                    : lower_matmul(plan, node, inputs[0], inputs[1]),
                     *matmul->norm, inputs);
  }
  if (matmul != nullptr && matmul->blocks) {
    return lower_block_matmul(plan, node, *matmul->blocks, inputs);
  }
  const auto* conv = std::get_if<primitive::Conv>(&node.primitive);
  OpenLaunch launch = conv != nullptr ? lower_conv(plan, node, *conv, inputs[0], inputs[1])
                                      : lower_matmul(plan, node, inputs[0], inputs[1]);
  if (is_integer(inputs[0].layout.dtype)) {
    launch.name += "_int8";
    launch.inputs.insert(launch.inputs.end(), inputs.begin() + 2, inputs.end());
    return launch;
  }
  auto& product = std::get<work::Product>(launch.work);
  product.half = rounds_operands(node) && plan.backend().capabilities().has_matrix_units() &&
                 round_weights(plan, launch.inputs[1]);
  return launch;
}

}  // namespace shoal
