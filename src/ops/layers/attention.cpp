#include <shoal/random.h>

#include <limits>

#include "graph/precision.h"
#include "graph/tape.h"
#include "ops/common.h"
#include "ops/layers/layers.h"

namespace shoal {
namespace {

/// Whether each head of the key and value serves several of the query's.
bool is_grouped(const Array& query, const Array& key, const Array& value) {
  const auto shares = [&](const Array& x) {
    return x.ndim() == 4 && x.shape(0) == query.shape(0) && x.shape(1) == key.shape(1);
  };
  return query.ndim() == 4 && shares(key) && shares(value) && key.shape(1) > 0 &&
         key.shape(1) < query.shape(1) && query.shape(1) % key.shape(1) == 0;
}

bool has_attention_kernel(const Array& query, const Array& key, const Array& value,
                          work::Attention settings, const std::optional<Array>& mask) {
  const auto suits = [&](const Array& x) {
    return x.dtype() == DType::f32 && x.size() > 0 && x.ndim() == query.ndim() &&
           (is_grouped(query, key, value) ||
            std::equal(x.shape().begin(), x.shape().end() - 2, query.shape().begin())) &&
           x.shape(-1) % 4 == 0;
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
  if (is_grouped(query, key, value)) {
    return composed_attention(query, repeat_heads(key, query.shape(1)),
                              repeat_heads(value, query.shape(1)), settings, mask);
  }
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

Array repeat_heads(const Array& x, std::int64_t heads) {
  if (x.shape(1) == heads) return x;
  const Shape& shape = x.shape();
  const Shape grouped{shape[0], shape[1], heads / shape[1], shape[2], shape[3]};
  return reshape(broadcast_to(expand_dims(x, {2}), grouped), {shape[0], heads, shape[2], shape[3]});
}

Array dropout(const Array& x, double rate) {
  if (rate == 0) return x;
  return where(less(random::uniform(x.shape()), rate), 0, x * (1 / (1 - rate)));
}

Array attention(const Array& query, const Array& key, const Array& value, work::Attention settings,
                const std::optional<Array>& mask) {
  if (const DType dtype = query.dtype(); is_16_bit_float(dtype) && key.dtype() == dtype &&
                                         value.dtype() == dtype &&
                                         (!mask || mask->dtype() == dtype)) {
    const auto wide = [](const Array& x) { return astype(x, DType::f32); };
    settings.half = dtype == DType::f16;
    return astype(attention(wide(query), wide(key), wide(value), settings,
                            mask ? std::optional(wide(*mask)) : std::nullopt),
                  dtype);
  }
  // The gradient's kernels have a key for each head.
  if (Tape::current() != nullptr && is_grouped(query, key, value)) {
    return attention(query, repeat_heads(key, query.shape(1)), repeat_heads(value, query.shape(1)),
                     settings, mask);
  }
  settings.half |= Narrowing::current().activations;
  if (!has_attention_kernel(query, key, value, settings, mask)) {
    return composed_attention(query, key, value, settings, mask);
  }
  const auto fits = [causal = settings.causal,
                     half = settings.half && query.shape(-1) % 8 == 0 && value.shape(-1) % 8 == 0,
                     features = std::max(query.shape(-1), value.shape(-1)),
                     positions =
                         std::max(query.shape(-2), key.shape(-2))](const Capabilities& device) {
    return features <=
               std::max(causal ? device.causal_attention_features : device.attention_features,
                        half ? device.matrix_attention_features : 0) &&
           positions <= device.attention_positions;
  };
  // Rounded activations are computed on the current device.
  const bool fits_everywhere =
      fits(Narrowing::current().activations ? Backend::of(current_device()).capabilities()
                                            : portable_capabilities);
  // A gradient's kernel, and dropout's draws, are recorded before the device is known.
  if (!fits_everywhere && (Tape::current() != nullptr || settings.dropout > 0)) {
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
  Array result = Node::make(settings, DType::f32, std::move(padded), std::move(inputs));
  const auto compose = [settings](const std::vector<Array>& in, const Capabilities&) {
    return composed_attention(in[0], in[1], in[2], settings,
                              in.size() > 3 ? std::optional(in[3]) : std::nullopt);
  };
  return reshape(fits_everywhere ? result : with_composition(result, {fits, compose}),
                 std::move(shape));
}

}  // namespace shoal
