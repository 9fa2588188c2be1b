#include "graph/lower.h"

#include <algorithm>

#include "base/error.h"
#include "graph/half_storage.h"
#include "runtime/halves.h"

namespace shoal {
namespace {

int position_of(const AxisOrder& order, int axis) {
  return static_cast<int>(std::ranges::find(order, axis) - order.begin());
}

work::AroundAxis around(const Dims& shape, int first, int last) {
  work::AroundAxis result;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    (axis < first ? result.outer : axis > last ? result.inner : result.length) *= shape[axis];
  }
  return result;
}

/// The order of several arrays that lie in `order`, along a new first axis.
AxisOrder stacked(const AxisOrder& order) {
  AxisOrder result{0};
  for (const int axis : order) result.push_back(axis + 1);
  return result;
}

/// A dense copy of `view`.
Value copy(Plan& plan, const Value& view) {
  const Layout parts = is_complex(view.layout.dtype) ? view.layout.as_pairs() : view.layout;
  const Value result =
      plan.add("copy", work::Map{}, {view.viewed_as(parts)},
               Layout::dense(parts.dtype, parts.shape), {{{Op::input, parts.dtype}}, {}});
  return result.viewed_as(Layout::dense(view.layout.dtype, view.layout.shape));
}

/// A dense copy of an f32 view, stored as f16.
Value rounded(Plan& plan, const Value& view) {
  return plan.add("round", work::Map{}, {view}, Layout::dense(DType::f16, view.layout.shape),
                  {{{Op::input, DType::f32}}, {}});
}

struct Lowering {
  Plan& plan;
  const Node& node;
  const std::vector<Value>& inputs;
  DType stored = node.dtype;

  [[nodiscard]] const Value& x() const { return inputs.front(); }
  [[nodiscard]] AxisOrder row_major() const { return row_major_order(x().layout.rank()); }

  /// Adds a launch that writes the node's result with its axes in `order`.
  Value launch(std::string name, Launch::Work work, const std::vector<Value>& operands,
               const AxisOrder& order) {
    const Value result = plan.add(std::move(name), std::move(work), operands,
                                  Layout::dense(stored, permuted(node.shape, order)));
    return result.viewed_as(result.layout.permuted(inverse(order)));
  }

  Value operator()(const primitive::Contiguous&) { return dense_in_order(plan, x(), row_major()); }

  Value operator()(const primitive::Reshape&) {
    const Value dense = dense_in_order(plan, x(), row_major());
    return dense.viewed_as(Layout::dense(dense.layout.dtype, node.shape));
  }

  Value operator()(const primitive::FromPairs&) {
    const auto is_even = [](std::int64_t count) { return count % 2 == 0; };
    const Dims& strides = x().layout.strides;
    Value pairs = x();
    if (strides.back() != 1 || !is_even(x().layout.offset) ||
        !std::all_of(strides.begin(), strides.end() - 1, is_even)) {
      const AxisOrder order = order_ending_in(x().layout.rank() - 1);
      pairs = copy(plan, x().viewed_as(x().layout.permuted(order)));
      pairs.layout = pairs.layout.permuted(inverse(order));
    }
    Layout view{node.dtype, node.shape, pairs.layout.strides, pairs.layout.offset / 2};
    view.strides.pop_back();
    for (std::int64_t& stride : view.strides) stride /= 2;
    return pairs.viewed_as(view);
  }

  Value operator()(const primitive::Fourier& fourier) {
    const AxisOrder order = x().layout.memory_order();
    const Value source = dense_in_order(plan, x(), order);
    const int position = position_of(order, fourier.axis);
    work::Fourier work = fourier.transform;
    work.input = around(source.layout.shape, position, position);
    return launch("fft", work, {source}, order);
  }

  Value operator()(const primitive::Pool& pool) {
    const AxisOrder order = channels_last(x().layout.rank());
    Value image = dense_in_order(plan, x(), order);
    if (image.layout.rank() == 3) image.layout = image.layout.with_unit_axis(1);
    const work::Pool work{window_pass(pool.window, pool.kernel, node.shape), pool.average};
    return launch(pool.average ? "average_pool" : "max_pool", work, {image}, order);
  }

  /// The input, dense, with some axes side by side.
  struct Gathered {
    Value source;
    AxisOrder order;
    work::AroundAxis shape;
  };

  Gathered gather_axes(const Axes& axes) {
    const auto is_listed = [&](int axis) { return std::ranges::find(axes, axis) != axes.end(); };
    // Gathering them behind the first long one costs no copy if they lie together.
    AxisOrder order = x().layout.memory_order();
    int* first = std::ranges::find_if(
        order, [&](int axis) { return is_listed(axis) && x().layout.shape[axis] > 1; });
    if (first == order.end()) first = std::ranges::find_if(order, is_listed);
    const int* const after = std::stable_partition(first, order.end(), is_listed);

    Value source = dense_in_order(plan, x(), order);
    const work::AroundAxis shape =
        around(source.layout.shape, static_cast<int>(first - order.begin()),
               static_cast<int>(after - order.begin()) - 1);
    return {source, order, shape};
  }

  Value operator()(const primitive::Reduce& reduce) {
    const auto [source, order, shape] = gather_axes(reduce.axes);
    const std::string name = reduce.mean ? "mean" : std::string(info_of(reduce.op).name);
    return launch("reduce_" + name, work::Reduce{shape, reduce.op, reduce.mean}, {source}, order);
  }

  Value operator()(const primitive::Scan& scan) {
    const auto [source, order, shape] = gather_axes({scan.axis});
    return launch(scan.op == Op::add ? "cumsum" : "cumprod", work::Scan{shape, scan.op}, {source},
                  order);
  }

  Value operator()(const primitive::NormFactors& norm) {
    const auto [source, order, shape] = gather_axes(norm.axes);
    return launch(
        "norm_factors", work::NormFactors{shape, norm.epsilon},
        {source, dense_in_order(plan, inputs[1], order), dense_in_order(plan, inputs[2], order)},
        stacked(order));
  }

  std::vector<Value> dense_inputs() {
    std::vector<Value> operands;
    operands.reserve(inputs.size());
    for (const Value& input : inputs) {
      operands.push_back(dense_in_order(plan, input, row_major_order(input.layout.rank())));
    }
    return operands;
  }

  /// For work whose inputs and result are all row-major.
  Value plain(std::string name, Launch::Work work) {
    return launch(std::move(name), std::move(work), dense_inputs(),
                  row_major_order(static_cast<int>(node.shape.size())));
  }

  Value operator()(const primitive::Random& random) { return plain("random", random); }
  Value operator()(const primitive::CrossEntropy& loss) { return plain("cross_entropy", loss); }
  Value operator()(const primitive::Sort& sort) { return plain("sort", sort); }
  Value operator()(const primitive::HostFunction& host) { return plain(host.name, host); }

  Value operator()(const primitive::Panel& panel) {
    constexpr std::array names{"lu", "cholesky", "qr", "solve_lower", "solve_upper"};
    return plain(names.at(static_cast<std::size_t>(panel.kind)), panel);
  }

  Value operator()(const primitive::Example&) const {
    fail("vmap: an array that is mapped over cannot be read: use `where` in place of a branch");
  }

  Value operator()(const primitive::Update& update) {
    const AxisOrder order = x().layout.memory_order();
    const Value target = dense_in_order(plan, x(), order);
    const int position = position_of(order, update.axis);
    const Value result =
        plan.add_update("update", work::Update{around(target.layout.shape, position, position)},
                        target, {dense_in_order(plan, inputs[1], order), inputs[2]})[0];
    return result.viewed_as(result.layout.permuted(inverse(order)));
  }

  Value operator()(const primitive::CacheWrite& write) {
    const std::vector<Value> operands = dense_inputs();
    return plan.add_update("cache_write", write, operands.back(),
                           {operands.begin(), operands.end() - 1})[0];
  }

  Value operator()(const primitive::Scatter& scatter) {
    return plain("scatter",
                 work::Scatter{around(node.shape, scatter.axis, scatter.axis), scatter.op});
  }

  /// `count` arrays in aligned rows, and then perhaps a mask or dropout's random features.
  std::vector<Value> attention_inputs(const work::Attention& attention, std::size_t count) {
    std::vector<Value> operands = inputs;
    for (Value& operand : std::span(operands).first(count)) {
      if (attention.half && operand.layout.dtype != DType::f16) operand = rounded(plan, operand);
      if (!lies_in_runs(operand.layout, attention.half ? 8 : 4)) operand = copy(plan, operand);
    }
    if (operands.size() > count && attention.dropout == 0) {
      Shape scores = x().layout.shape;
      scores.back() = inputs[1].layout.shape[work::Attention::position];
      operands.back().layout = operands.back().layout.broadcast(scores);
    }
    return operands;
  }

  Value operator()(primitive::Attention attention) {
    attention.half = attends_on_matrix_units(node, plan.backend().capabilities());
    // The heads are joined next, which in this order is only a view.
    return launch("attention", attention, attention_inputs(attention, 3), {0, 2, 1, 3});
  }

  Value operator()(primitive::AttentionGradient gradient) {
    gradient.forward.half = attends_on_matrix_units(node, plan.backend().capabilities());
    return launch("attention_gradient", gradient, attention_inputs(gradient.forward, 5), {0});
  }

  Value operator()(const primitive::Lstm&) {
    std::vector<Value> operands = dense_inputs();
    if (!operands[1].layout.lies_in_quads()) operands[1] = copy(plan, operands[1]);
    const Shape& shape = node.shape;
    const bool half =
        node.half && operands[1].constant && plan.backend().capabilities().half_activations;
    return launch("lstm", work::Lstm{shape[0] - 1, shape[1], shape[2], shape[3], half}, operands,
                  row_major());
  }

  [[nodiscard]] AxisOrder order_ending_in(int axis) const {
    AxisOrder order = x().layout.memory_order();
    int* const place = std::ranges::find(order, axis);
    std::rotate(place, place + 1, order.end());
    return order;
  }

  Value operator()(const primitive::Softmax& softmax) {
    const AxisOrder order = order_ending_in(softmax.axis);
    return launch("softmax", work::Softmax{}, {dense_in_order(plan, x(), order)}, order);
  }

  Value operator()(const primitive::LayerNorm& norm) {
    const AxisOrder order = order_ending_in(x().layout.rank() - 1);
    return launch(norm.centred ? "layer_norm" : "rms_norm", norm,
                  {dense_in_order(plan, x(), order), dense_in_order(plan, inputs[1], {0}),
                   dense_in_order(plan, inputs[2], {0})},
                  order);
  }

  Value operator()(const primitive::LayerNormGradient& gradient) {
    const AxisOrder order = order_ending_in(x().layout.rank() - 1);
    return launch("norm_gradient", gradient,
                  {dense_in_order(plan, x(), order), dense_in_order(plan, inputs[1], {0}),
                   dense_in_order(plan, inputs[2], order)},
                  stacked(order));
  }

  Value operator()(const primitive::Take& take) {
    const AxisOrder source_order = x().layout.memory_order();
    const int index_rank = inputs[1].layout.rank();
    // The result lies like the source, with the axes of the indices in place of the one they pick.
    AxisOrder order;
    for (const int axis : source_order) {
      if (axis != take.axis) order.push_back(axis < take.axis ? axis : axis + index_rank - 1);
      for (int index = 0; axis == take.axis && index < index_rank; ++index) {
        order.push_back(axis + index);
      }
    }
    const Value source = dense_in_order(plan, x(), source_order);
    const int position = position_of(source_order, take.axis);
    return launch("take",
                  work::Take{around(source.layout.shape, position, position), take.in_range},
                  {source, dense_in_order(plan, inputs[1], row_major_order(index_rank))}, order);
  }

  Value operator()(const primitive::Concatenate& concatenate) {
    const auto stored_size = [](const Value& part) {
      return part.layout.is_uniform() ? 0 : part.layout.size();
    };
    const AxisOrder order =
        std::ranges::max_element(inputs, {}, stored_size)->layout.memory_order();
    std::vector<Value> parts;
    parts.reserve(inputs.size());
    for (const Value& input : inputs) {
      parts.push_back(input.layout.is_uniform() ? input.viewed_as(input.layout.permuted(order))
                                                : dense_in_order(plan, input, order));
    }
    const int position = position_of(order, concatenate.axis);
    const work::Concatenate work{around(parts[0].layout.shape, position, position).outer};
    return launch("concatenate", work, parts, order);
  }

  template <class Other>
  Value operator()(const Other&) const {
    throw std::logic_error("this primitive is a view, or is planned with its expression");
  }
};

}  // namespace

Value dense_in_order(Plan& plan, const Value& value, const AxisOrder& order) {
  Value view = value.viewed_as(value.layout.permuted(order));
  if (!view.layout.is_dense()) return copy(plan, view);
  view.layout.strides = Layout::dense(view.layout.dtype, view.layout.shape).strides;
  return view;
}

AxisOrder channels_last(int rank) { return rank == 3 ? AxisOrder{0, 2, 1} : AxisOrder{0, 2, 3, 1}; }

Pass window_pass(const Window& window, const Shape& kernel, const Shape& output) {
  const auto sweep = [&](std::size_t axis) {
    return Sweep{.count = output[2 + axis],
                 .taps = kernel[axis],
                 .input_first = -window.pad_before[axis],
                 .input_step = window.stride[axis],
                 .input_tap_step = window.dilation[axis]};
  };
  return kernel.size() == 1 ? Pass{{}, sweep(0)} : Pass{sweep(0), sweep(1)};
}

std::optional<Layout> view_of(const Node& node, const Layout& x) {
  const Primitive& kind = node.primitive;
  if (std::holds_alternative<primitive::Reshape>(kind)) return x.reshaped(node.shape);
  if (std::holds_alternative<primitive::StopGradient>(kind)) return x;
  if (std::holds_alternative<primitive::Broadcast>(kind)) return x.broadcast(node.shape);
  if (std::holds_alternative<primitive::AsPairs>(kind)) return x.as_pairs();
  if (const auto* transpose = std::get_if<primitive::Transpose>(&kind)) {
    return x.permuted(transpose->axes);
  }
  if (const auto* slice = std::get_if<primitive::Slice>(&kind)) {
    Layout view{x.dtype, node.shape, x.strides, x.offset + slice->start * x.strides[slice->axis]};
    view.strides[slice->axis] *= slice->step;
    return view;
  }
  if (const auto* frames = std::get_if<primitive::Frames>(&kind)) {
    Layout view{x.dtype, node.shape, x.strides, x.offset};
    view.strides.insert(view.strides.end() - 1, frames->hop * x.strides.back());
    return view;
  }
  return std::nullopt;
}

std::vector<Value> lower_several(Plan& plan, const Node& node, const std::vector<Value>& inputs) {
  const std::vector<Value> operands = Lowering{plan, node, inputs}.dense_inputs();
  const Layout result = Layout::dense(node.dtype, node.shape);
  if (const auto* attention = std::get_if<primitive::CacheAttention>(&node.primitive)) {
    return plan.add_update("cache_attention", *attention, operands.back(),
                           {operands.begin(), operands.end() - 1}, {result});
  }
  return plan.add("adamw", std::get<primitive::AdamStep>(node.primitive), operands,
                  std::vector(3, result));
}

Value lower(Plan& plan, const Node& node, const std::vector<Value>& inputs, DType stored) {
  if (auto view = inputs.empty() ? std::nullopt : view_of(node, inputs[0].layout)) {
    return inputs[0].viewed_as(*view);
  }
  return std::visit(Lowering{plan, node, inputs, stored}, node.primitive);
}

}  // namespace shoal
