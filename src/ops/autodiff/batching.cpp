#include "ops/autodiff/batching.h"

#include <shoal/transforms.h>

#include "ops/common.h"
#include "ops/indexing/scatter.h"

namespace shoal {
namespace {

struct BatchRules {
  const Node& node;
  const std::vector<Mapped>& inputs;
  std::int64_t count;
  Shape shape = joined({count}, node.shape);

  [[nodiscard]] const Array& given(std::size_t at) const { return inputs[at].array; }
  [[nodiscard]] bool is_shared(std::size_t at) const { return !inputs[at].is_batched; }

  /// With the examples' axis, even if it is shared.
  [[nodiscard]] Array whole(std::size_t at) const {
    return is_shared(at) ? broadcast_to(given(at), joined({count}, given(at).shape())) : given(at);
  }

  /// So that it broadcasts against arrays whose examples have `rank` axes.
  static Array aligned(const Mapped& input, int rank) {
    if (!input.is_batched) return input.array;
    Shape padded = input.array.shape();
    padded.insert(padded.begin() + 1, rank + 1 - input.array.ndim(), 1);
    return reshape(input.array, padded);
  }

  [[nodiscard]] Arrays all_aligned() const {
    Arrays operands;
    for (const Mapped& input : inputs)
      operands.push_back(aligned(input, static_cast<int>(node.shape.size())));
    return operands;
  }

  /// The examples as more of the first axis.
  [[nodiscard]] static Array folded(const Array& x) {
    return reshape(x, joined({x.shape(0) * x.shape(1)}, shape_from(x, 2)));
  }

  [[nodiscard]] Shape folded_shape() const {
    Shape result = node.shape;
    result[0] *= count;
    return result;
  }

  [[nodiscard]] Array remade(Primitive primitive, Shape result, Arrays operands) const {
    Array made =
        Node::make(std::move(primitive), node.dtype, std::move(result), std::move(operands));
    return node.composition ? with_composition(made, *node.composition) : made;
  }

  /// For a primitive that takes any axes before its own.
  [[nodiscard]] Array with_all(Primitive primitive) const {
    Arrays operands;
    for (std::size_t at = 0; at < inputs.size(); ++at) operands.push_back(whole(at));
    return Node::make(std::move(primitive), node.dtype, shape, std::move(operands));
  }

  /// The same if only the first `leading` inputs vary.
  [[nodiscard]] Array with_first(Primitive primitive, std::size_t leading = 1) const {
    Arrays operands;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (at >= leading && !is_shared(at)) return one_by_one();
      operands.push_back(at < leading ? whole(at) : given(at));
    }
    return Node::make(std::move(primitive), node.dtype, shape, std::move(operands));
  }

  [[nodiscard]] Array one_by_one() const {
    if (has_several_outputs(node)) unsupported("vmap: an optimiser's step cannot be mapped");
    Arrays results;
    for (std::int64_t example = 0; example < count; ++example) {
      Arrays operands;
      for (const auto& [array, is_batched] : inputs)
        operands.push_back(is_batched ? nth(array, 0, example) : array);
      results.push_back(remade(node.primitive, node.shape, std::move(operands)));
    }
    return stack(results);
  }

  /// Each example's indices into an axis of `length`, as places among those of all examples.
  [[nodiscard]] Array places(const Array& indices, std::int64_t length) const {
    const DType dtype = counting_type(count * length);
    return take(arange(0, length, 1, dtype), indices, 0) + positions(indices, 0, dtype) * length;
  }

  template <class Kind>
  Array operator()(Kind kind) const {
    using namespace primitive;
    if constexpr (std::is_same_v<Kind, Elementwise> || std::is_same_v<Kind, Broadcast>) {
      return Node::make(kind, node.dtype, shape, all_aligned());
    } else if constexpr (requires { kind.axis; }) {
      ++kind.axis;
      return with_all(kind);
    } else {
      return is_any_of<Reshape, StopGradient, Contiguous, AsPairs, FromPairs, Frames, Sort, Panel,
                       HostFunction>(node.primitive)
                 ? with_all(kind)
                 : one_by_one();
    }
  }

  Array operator()(const primitive::Transpose& turn) const {
    Axes axes{0};
    for (const int axis : turn.axes) axes.push_back(axis + 1);
    return transpose(given(0), axes);
  }

  Array operator()(primitive::Reduce reduce) const {
    for (int& axis : reduce.axes) ++axis;
    return with_all(reduce);
  }

  Array operator()(const primitive::Random& random) const {
    return drawn_for_each_example(Node::make(random, node.dtype, shape, {given(0)}));
  }

  Array operator()(const primitive::Postponed& postponed) const {
    return (*postponed.function)(all_aligned());
  }

  Array operator()(const primitive::LayerNorm& norm) const { return with_first(norm); }

  Array operator()(const primitive::CrossEntropy& loss) const {
    Shape parts = shape;
    std::swap(parts[0], parts[1]);
    return swapaxes(Node::make(loss, node.dtype, parts, {whole(0), whole(1)}), 0, 1);
  }

  Array operator()(const primitive::MatMul& product) const {
    if (product.blocks || product.norm) return one_by_one();
    std::vector<Mapped> matrices = inputs;
    int rank = 2;
    for (std::size_t at = 0; at < 2; ++at) {
      const int own = given(at).ndim() - (is_shared(at) ? 0 : 1);
      if (own == 1) matrices[at].array = expand_dims(given(at), {at == 0 ? -2 : -1});
      rank = std::max(rank, own);
    }
    // One matrix times many vectors is a single matmul.
    if (is_shared(0) && given(0).ndim() <= 2 && given(1).ndim() == 2)
      return matmul(given(1), transpose(given(0)));
    return reshape(matmul(aligned(matrices[0], rank), aligned(matrices[1], rank)), shape);
  }

  /// With weights of their own, the examples are groups of channels.
  Array operator()(primitive::Conv conv) const {
    if (inputs.size() > 2) return one_by_one();
    if (is_shared(1))
      return reshape(remade(conv, folded_shape(), {folded(given(0)), given(1)}), shape);
    conv.groups *= count;
    Shape image = shape_from(whole(0), 1);
    Shape result = node.shape;
    image[1] *= count;
    result[1] *= count;
    const Array grouped =
        remade(conv, result, {reshape(swapaxes(whole(0), 0, 1), image), folded(given(1))});
    result = shape;
    std::swap(result[0], result[1]);
    return swapaxes(reshape(grouped, result), 0, 1);
  }

  Array operator()(const primitive::Pool& pool) const {
    const auto pooled = pool.average ? average_pool : max_pool;
    return reshape(pooled(folded(given(0)), pool.kernel, pool.window), shape);
  }

  Array operator()(const primitive::Attention& attention) const {
    Arrays operands;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      Shape own = whole(at).shape();
      own[1] = node.shape[0];  // a mask may have one for all
      operands.push_back(folded(broadcast_to(whole(at), own)));
    }
    return reshape(remade(attention, folded_shape(), std::move(operands)), shape);
  }

  Array operator()(const primitive::Take& pick) const {
    if (is_shared(1)) return with_first(primitive::Take{pick.axis + 1, pick.in_range});
    if (is_shared(0)) return move_axis(take(given(0), given(1), pick.axis), pick.axis, 0);
    const Array source = move_axis(given(0), 0, pick.axis);
    const std::int64_t length = source.shape(pick.axis + 1);
    const Shape merged = joined(joined(shape_before(source, pick.axis), {count * length}),
                                shape_from(source, pick.axis + 2));
    return move_axis(take(reshape(source, merged), places(given(1), length), pick.axis), pick.axis,
                     0);
  }

  Array operator()(const primitive::Scatter& scatter) const {
    if (is_shared(1)) return with_first(primitive::Scatter{scatter.axis + 1, scatter.op});
    const std::int64_t length = node.shape[scatter.axis];
    const Array all = scatter_fold(scatter.op, move_axis(whole(0), 0, scatter.axis),
                                   places(given(1), length), scatter.axis, count * length);
    Shape split = node.shape;
    split.insert(split.begin() + scatter.axis, count);
    return move_axis(reshape(all, split), scatter.axis, 0);
  }

  Array operator()(const primitive::Update& update) const {
    if (is_shared(2)) return with_first(primitive::Update{update.axis + 1}, 2);
    if (const std::int64_t places = given(2).shape(1); places > 1) {
      Shape lined_up(whole(0).ndim(), 1);
      lined_up[0] = count;
      lined_up[update.axis + 1] = places;
      return put_along_axis(whole(0), reshape(given(2), lined_up), whole(1), update.axis + 1);
    }
    const Array all = positions(whole(0), update.axis + 1, DType::i32);
    const Array chosen = take(reshape(all, {-1}), reshape(given(2), {count}), 0);
    return where(equal(all, along_axis(chosen, 0, whole(0).ndim())), whole(1), whole(0));
  }
};

}  // namespace

Array batched(const Node& node, const std::vector<Mapped>& inputs, std::int64_t count) {
  const BatchRules rules{node, inputs, count};
  if (count == 0 || node.size == 0) return zeros(rules.shape, node.dtype);
  return std::visit(rules, node.primitive);
}

}  // namespace shoal
