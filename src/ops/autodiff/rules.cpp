#include "ops/autodiff/rules.h"

#include <shoal/transforms.h>

#include <algorithm>

#include "ops/common.h"
#include "ops/complex.h"

namespace shoal {
namespace {

/// Gives each element the fold of its group.
using Fold = std::function<Array(Op, const Array&)>;

/// For each element of `x`, its share of `g`, the gradient of its group's product or extreme.
Array share_of_fold(Op op, const Array& x, const Array& result, const Array& g, const Fold& fold) {
  if (op != Op::multiply) {
    const Array is_extreme = astype(logical_or(equal(x, result), isnan(x)), x.dtype());
    return is_extreme * (g / fold(Op::add, is_extreme));
  }
  // The other factors, with no division by zero.
  const Array is_zero = astype(equal(x, 0), DType::i32);
  const Array factors = where(is_zero, 1, x);
  const Array other_zeros = fold(Op::add, is_zero) - is_zero;
  const Array others = fold(op, factors) / factors;
  const Array share = where(equal(other_zeros, 0), others, 0);
  if (!Tape::watches(x)) return g * share;
  // A lone zero among the other factors has a slope of its own, which a second derivative needs.
  const Array zero = where(is_zero, x, 0);
  return g * where(equal(other_zeros, 1), others * (fold(Op::add, zero) - zero), share);
}

/// The gradient of a running product as a polynomial, so that it has derivatives at zeros too:
/// the factors before each place, times `s[i] = g[i] + x[i + 1] s[i + 1]`, solved by doubling.
Array cumprod_gradient_without_division(const Array& x, const Array& y, const Array& g, int axis) {
  const std::int64_t length = x.shape(axis);
  const auto ahead = [&](const Array& terms, std::int64_t count) {
    return with_length(slice(terms, axis, count, {}), axis, length);
  };
  Array sums = g;
  Array factors = ahead(x, 1);
  for (std::int64_t reach = 1; reach < length; reach *= 2) {
    sums = sums + factors * ahead(sums, reach);
    factors = factors * ahead(factors, reach);
  }
  return pad_along(slice(y, axis, 0, -1), axis, 1, 0, PadMode::constant, 1) * sums;
}

Gradients matmul_gradients(const Backward& step) {
  const bool a_is_vector = step.inputs[0].ndim() == 1;
  const bool b_is_vector = step.inputs[1].ndim() == 1;
  const Array a = a_is_vector ? expand_dims(step.inputs[0], {0}) : step.inputs[0];
  const Array b = b_is_vector ? expand_dims(step.inputs[1], {1}) : step.inputs[1];
  Array g = b_is_vector ? expand_dims(step.cotangent, {-1}) : step.cotangent;
  if (a_is_vector) g = expand_dims(g, {-2});

  // Where one matrix serves a whole batch, the batch is only more depth.
  const auto rows = [&](const Array& x) {
    return b.ndim() == 2 ? reshape(x, {-1, x.shape(-1)}) : x;
  };
  const Array of_b = matmul(swapaxes(rows(a), -1, -2), rows(g));
  return {matmul(g, swapaxes(b, -1, -2)), b_is_vector ? squeeze(of_b, {-1}) : of_b};
}

struct Rules {
  const Backward& step;
  const Array& g = step.cotangent;
  const Array& x = step.inputs.front();
  const Array& y = step.result;

  Gradients operator()(const primitive::Elementwise& elementwise) const {
    return elementwise_gradients(elementwise.op, step);
  }

  Gradients operator()(const primitive::Reshape&) const { return {reshape(g, x.shape())}; }
  Gradients operator()(const primitive::Broadcast&) const { return {g}; }
  Gradients operator()(const primitive::Contiguous&) const { return {g}; }
  Gradients operator()(const primitive::AsPairs&) const { return {from_pairs(g)}; }
  Gradients operator()(const primitive::FromPairs&) const { return {as_pairs(g)}; }
  Gradients operator()(const primitive::MatMul&) const { return matmul_gradients(step); }
  Gradients operator()(const primitive::Conv& conv) const { return conv_gradients(conv, step); }
  Gradients operator()(const primitive::Pool& pool) const { return {pool_gradient(pool, step)}; }

  Gradients operator()(const primitive::Transpose& turn) const {
    return {transpose(g, inverse(turn.axes))};
  }

  /// A zero follows each element, up to the next.
  Gradients operator()(const primitive::Slice& cut) const {
    const std::int64_t count = y.shape(cut.axis);
    const std::int64_t gap = std::abs(cut.step);
    const std::int64_t first = cut.step > 0 ? cut.start : cut.start - (count - 1) * gap;
    const Array rising = cut.step > 0 ? g : slice(g, cut.axis, {}, {}, -1);
    Shape spread = y.shape();
    spread[cut.axis] *= gap;
    const Array spaced =
        gap == 1
            ? rising
            : reshape(with_length(expand_dims(rising, {cut.axis + 1}), cut.axis + 1, gap), spread);
    Shape before(x.ndim());
    before[cut.axis] = first;
    return {with_length(pad(spaced, before, Shape(x.ndim())), cut.axis, x.shape(cut.axis))};
  }

  Gradients operator()(const primitive::Frames& frames) const {
    const Array places =
        expand_dims(arange(0, y.shape(-2)) * frames.hop, {1}) + arange(0, y.shape(-1));
    return {astype(scatter_sum(g, places, x.ndim() - 1, x.shape(-1)), g.dtype())};
  }

  Gradients operator()(const primitive::Concatenate& join) const {
    Gradients parts;
    std::int64_t first = 0;
    for (const Array& part : step.inputs) {
      parts.emplace_back(slice(g, join.axis, first, first + part.shape(join.axis)));
      first += part.shape(join.axis);
    }
    return parts;
  }

  Gradients operator()(const primitive::Take& pick) const {
    return {astype(scatter_sum(g, step.inputs[1], pick.axis, x.shape(pick.axis)), g.dtype())};
  }

  Gradients operator()(const primitive::Scatter& scatter) const {
    const Array& indices = step.inputs[1];
    const auto picked = [&](const Array& whole) { return take(whole, indices, scatter.axis); };
    if (scatter.op == Op::add) return {picked(g)};
    return {share_of_fold(scatter.op, x, picked(y), picked(g), [&](Op op, const Array& terms) {
      return picked(scatter_fold(op, terms, indices, scatter.axis, y.shape(scatter.axis)));
    })};
  }

  Gradients operator()(const primitive::Reduce& reduce) const {
    if (reduce.op == Op::add) {
      return {broadcast_to(reduce.mean ? g / (x.size() / y.size()) : g, x.shape())};
    }
    return {share_of_fold(reduce.op, x, y, g, [&](Op op, const Array& terms) {
      return (op == Op::add ? sum : prod)(terms, reduce.axes, true);
    })};
  }

  Gradients operator()(const primitive::Scan& scan) const {
    const Axes axis{scan.axis};
    const auto to_end = [&](const Array& terms) {
      return flip(cumsum(flip(terms, axis), scan.axis), axis);
    };
    if (scan.op == Op::add) return {to_end(g)};
    if (Tape::watches(x)) return {cumprod_gradient_without_division(x, y, g, scan.axis)};
    // Only the first zero of a line has a slope, and nothing after it.
    const Array is_zero = equal(x, 0);
    const Array first_zero = logical_and(is_zero, equal(cumsum(is_zero, scan.axis), 1));
    return {where(first_zero, to_end(g * cumprod(where(first_zero, 1, x), scan.axis)),
                  to_end(g * y) / where(is_zero, 1, x))};
  }

  Gradients operator()(const primitive::Softmax& softmax) const {
    return {y * (g - sum(g * y, Axes{softmax.axis}, true))};
  }

  Gradients operator()(const primitive::LayerNorm& norm) const {
    Shape both = x.shape();
    both.insert(both.begin(), 2);
    const Array parts = Node::make(primitive::LayerNormGradient{norm}, x.dtype(), std::move(both),
                                   {x, step.inputs[1], g});
    return {nth(parts, 0, 0), nth(parts, 0, 1), g};
  }

  Gradients operator()(const primitive::CrossEntropy& loss) const {
    const auto by_row = [](const Array& values) { return expand_dims(values, {-1}); };
    const std::int64_t classes = x.shape(-1);
    const Array of_loss = by_row(nth(g, 0, 0));
    const Array hot = one_where_equal(arange(0, classes, 1, x.dtype()), by_row(step.inputs[1]));
    const Array aim = hot * (1 - loss.smoothing) + loss.smoothing / static_cast<double>(classes);
    // Added to a large peak, the logarithm of the sum would be rounded away.
    const Array shifted = x - by_row(stop_gradient(nth(y, 0, 2)));
    return {exp(shifted - by_row(nth(y, 0, 1))) * (of_loss + by_row(nth(g, 0, 1))) - aim * of_loss};
  }

  Gradients operator()(const primitive::Attention& attention) const {
    std::vector<Array> operands = step.inputs;
    operands.insert(operands.begin() + 3, {y, g});
    const std::int64_t count = operands[0].size() + operands[1].size() + operands[2].size();
    const Array all =
        Node::make(primitive::AttentionGradient{attention}, x.dtype(), {count}, operands);
    Gradients parts;
    std::int64_t first = 0;
    for (const Array& operand : std::span(operands).first(3)) {
      const Array part = slice(all, 0, first, first + operand.size());
      parts.emplace_back(swapaxes(reshape(part, permuted(operand.shape(), {0, 2, 1, 3})), 1, 2));
      first += operand.size();
    }
    return parts;
  }

  Gradients operator()(const primitive::Fourier& fourier) const {
    const work::Fourier& forward = fourier.transform;
    const std::int64_t length = forward.length;
    using Kind = work::Fourier::Kind;
    work::Fourier adjoint = forward;
    adjoint.inverse = !forward.inverse;
    adjoint.kind = forward.kind == Kind::to_real ? Kind::from_real : Kind::whole;
    Shape shape = g.shape();
    shape[fourier.axis] = adjoint.output_length();
    Array back = Node::make(primitive::Fourier{fourier.axis, adjoint}, complex_type(g.dtype()),
                            std::move(shape), {g});
    if (forward.kind == Kind::to_real) {
      // Each frequency but the first and the middle one stands for its mirror image too.
      Shape along(x.ndim() - fourier.axis, 1);
      along[0] = adjoint.output_length();
      const Array twice = reshape(arange(0, along[0]) * 2, along);
      back = back * astype(where(equal(remainder(twice, length), 0), 1, 2), real_type(x.dtype()));
    }
    return {with_length(is_complex(x.dtype()) ? back : real(back), fourier.axis,
                        x.shape(fourier.axis))};
  }

  template <class Other>
  Gradients operator()(const Other&) const {
    unsupported("grad: an optimiser's step has no gradient");
  }
};

}  // namespace

Gradients gradients_of(const Backward& step) {
  return std::visit(Rules{step}, Node::of(step.result).primitive);
}

Array with_length(const Array& x, int axis, std::int64_t length) {
  Shape after(x.ndim());
  after[axis] = std::max<std::int64_t>(length - x.shape(axis), 0);
  return pad(slice(x, axis, 0, length), Shape(x.ndim()), after);
}

}  // namespace shoal
