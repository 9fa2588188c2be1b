#include <shoal/random.h>

#include <limits>

#include "graph/tape.h"
#include "ops/common.h"
#include "ops/layers.h"

namespace shoal {
namespace {

bool has_attention_kernel(const Array& query, const Array& key, const Array& value,
                          work::Attention settings, const std::optional<Array>& mask) {
  // Past this a GPU's registers spill, which is worth it only where sequences are long.
  constexpr std::int64_t fast_features = 96;
  const std::int64_t most_features =
      settings.causal ? work::Attention::most_features : fast_features;
  const auto suits = [&](const Array& x) {
    return x.dtype() == DType::f32 && x.size() > 0 && x.ndim() == query.ndim() &&
           std::equal(x.shape().begin(), x.shape().end() - 2, query.shape().begin()) &&
           x.shape(-1) % 4 == 0 && x.shape(-1) <= most_features &&
           x.shape(-2) <= work::Attention::most_positions;
  };
  if (query.ndim() < 2 || query.ndim() > 4 || !suits(query) || !suits(key) || !suits(value) ||
      key.shape(-1) != query.shape(-1) || key.shape(-2) != value.shape(-2)) {
    return false;
  }
  // The gradient's kernel has no gradient of its own.
  if (Tape::nested()) return false;
  if (settings.zero_if_undefined && Tape::current() != nullptr) return false;
  Shape scores = query.shape();
  scores.back() = key.shape(-2);
  return !mask || (mask->dtype() == DType::f32 && settings.dropout == 0 && !Tape::watches(*mask) &&
                   broadcast_shapes("attention", scores, mask->shape()) == scores);
}

Array with_four_axes(const Array& x) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), 4 - x.ndim(), 1);
  return reshape(x, std::move(shape));
}

Array composed_attention(const Array& query, const Array& key, const Array& value,
                         work::Attention settings, const std::optional<Array>& mask) {
  Array scores = matmul(query, swapaxes(key, -1, -2));
  if (settings.scale != 1) scores = scores * settings.scale;
  if (mask) scores = scores + *mask;
  if (settings.causal) {
    const std::int64_t keys = key.shape(-2);
    const Array places = expand_dims(arange(keys - query.shape(-2), keys, 1, DType::i32), {1});
    scores = where(less(places, arange(0, keys, 1, DType::i32)),
                   -std::numeric_limits<double>::infinity(), scores);
  }
  Array weights = softmax(scores);
  if (settings.zero_if_undefined) weights = where(isnan(weights), 0, weights);
  return matmul(dropout(weights, settings.dropout), value);
}

}  // namespace

Array dropout(const Array& x, double rate) {
  if (rate == 0) return x;
  return where(less(random::uniform(x.shape()), rate), 0, x * (1 / (1 - rate)));
}

Array attention(const Array& query, const Array& key, const Array& value, work::Attention settings,
                const std::optional<Array>& mask) {
  if (!has_attention_kernel(query, key, value, settings, mask)) {
    return composed_attention(query, key, value, settings, mask);
  }
  std::vector<Array> inputs{with_four_axes(query), with_four_axes(key), with_four_axes(value)};
  if (mask) inputs.push_back(with_four_axes(*mask));
  if (settings.dropout > 0) {
    inputs.push_back(random::uniform({inputs[0].shape(0), inputs[0].shape(1), query.shape(-2), 1}));
  }
  Shape shape = query.shape();
  Shape padded = inputs[0].shape();
  shape.back() = padded.back() = value.shape(-1);
  return reshape(Node::make(settings, DType::f32, std::move(padded), std::move(inputs)),
                 std::move(shape));
}

}  // namespace shoal
