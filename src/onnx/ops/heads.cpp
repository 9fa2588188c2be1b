#include "onnx/ops/heads.h"

#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

void require_heads(const Array& x) {
  if (x.ndim() != 4) fail("needs batch, head, position and feature, not {}", to_string(x.shape()));
}

}  // namespace

Array split_heads(const Array& x, std::int64_t heads) {
  if (x.ndim() != 3 || heads < 1 || x.shape(2) % heads != 0) {
    fail("cannot split {} into {} heads", to_string(x.shape()), heads);
  }
  return swapaxes(reshape(x, {x.shape(0), x.shape(1), heads, x.shape(2) / heads}), 1, 2);
}

Array join_heads(const Array& x) {
  return reshape(swapaxes(x, 1, 2), {x.shape(0), x.shape(2), x.shape(1) * x.shape(3)});
}

Array rotate(const Array& x, const Array& cosines, const Array& sines, bool interleaved) {
  require_heads(x);
  if (cosines.ndim() != 3 || sines.shape() != cosines.shape() ||
      2 * cosines.shape(2) > x.shape(3) || cosines.shape(1) != x.shape(2) ||
      (cosines.shape(0) != 1 && cosines.shape(0) != x.shape(0))) {
    fail("angles {} and {} do not fit {}", to_string(cosines.shape()), to_string(sines.shape()),
         to_string(x.shape()));
  }
  // With an axis for the two of a pair, the partner is a view and the turn is one pass.
  const std::int64_t pairs = cosines.shape(2);
  const int side = interleaved ? 4 : 3;
  Shape shape = {x.shape(0), x.shape(1), x.shape(2), pairs};
  shape.insert(shape.begin() + side, 2);
  const Array paired = at_least_f32(reshape(slice(x, 3, 0, 2 * pairs), shape));
  const Array signs = along_axis(constant_vector<float>({-1, 1}), side, 5);
  const Array rotated = paired * expand_dims(cosines, {1, side}) +
                        slice(paired, side, {}, {}, -1) * signs * expand_dims(sines, {1, side});
  const Array y = reshape(astype(rotated, x.dtype()), {shape[0], shape[1], shape[2], 2 * pairs});
  return 2 * pairs == x.shape(3) ? y : concatenate({y, slice(x, 3, 2 * pairs, {})}, 3);
}

Array rotate_at(const Array& x, const Array& places, const Array& cosines, const Array& sines,
                bool interleaved) {
  const Array rows = never_from_end(places);
  return rotate(x, take(cosines, rows, 0), take(sines, rows, 0), interleaved);
}

Array bias_of(const Array& visible, std::optional<double> hidden) {
  return where(visible, zeros({}), hidden.value_or(minus_infinity));
}

Array distances(const Array& first, std::int64_t queries, std::int64_t keys) {
  const Array places = along_axis(astype(first, DType::i32), 0, 4) +
                       along_axis(arange(0, queries, 1, DType::i32), 2, 4);
  return places - arange(0, keys, 1, DType::i32);
}

Array write_into(const Array& cache, const Array& update, const Array& starts, int axis) {
  const std::int64_t batch = cache.shape(0);
  const std::int64_t length = cache.shape(axis);
  const std::int64_t added = update.shape(axis);
  Shape expected = cache.shape();
  expected[axis] = added;
  if (update.shape() != expected || added > length || starts.size() != batch) {
    fail("an update {} at {} places does not fit a cache {}", to_string(update.shape()),
         starts.size(), to_string(cache.shape()));
  }
  if (update.size() == 0) return cache;
  const Array first = astype(remainder(reshape(starts, {batch, 1}), length), DType::i32);
  const Array offsets = remainder(arange(0, length, 1, DType::i32) - first, length);
  Array spread = update;
  if (added > 1) {
    const Shape parts = {batch, span_size(update, 1, axis), added,
                         span_size(update, axis + 1, update.ndim())};
    const Array rows = reshape(swapaxes(reshape(update, parts), 0, 1), {parts[1], -1, parts[3]});
    const Array sources = minimum(offsets, added - 1) + positions(offsets, 0) * added;
    spread = reshape(swapaxes(take(rows, sources, 1), 0, 1), cache.shape());
  }
  Shape places(cache.ndim(), 1);
  places[0] = batch;
  places[axis] = length;
  return where(reshape(less(offsets, added), places), spread, cache);
}

Attend::Attend(const Array& query, const Array& key, const Array& value,
               std::optional<double> scale)
    : dtype_(query.dtype()),
      query_(at_least_f32(query)),
      key_(at_least_f32(key)),
      value_(at_least_f32(value)) {
  for (const Array& x : {query, key, value}) require_heads(x);
  if (key.shape(0) != query.shape(0) || key.shape(3) != query.shape(3) || key.shape(1) == 0 ||
      query.shape(1) % key.shape(1) != 0 ||
      !std::equal(key.shape().begin(), key.shape().end() - 1, value.shape().begin())) {
    fail("queries {}, keys {} and values {} do not match", to_string(query.shape()),
         to_string(key.shape()), to_string(value.shape()));
  }
  scale_ = scale.value_or(1 / std::sqrt(static_cast<double>(query.shape(3))));
}

void Attend::add_bias(const Array& bias) {
  const Shape scores = {query_.shape(0), query_.shape(1), query_.shape(2), key_.shape(2)};
  if (broadcast_shapes("mask", scores, bias.shape()) != scores) {
    fail("a mask {} does not fit scores {}", to_string(bias.shape()), to_string(scores));
  }
  Shape shape = bias.shape();
  shape.insert(shape.begin(), 4 - bias.ndim(), 1);
  const Array added = reshape(astype(bias, query_.dtype()), std::move(shape));
  bias_ = bias_ ? *bias_ + added : added;
}

void Attend::make_causal() { causal_ = query_.shape(2) > 1; }

void Attend::add_sinks(const Array& sinks) {
  require_count("head_sink", sinks.size(), query_.shape(1));
  sinks_ = along_axis(astype(sinks, query_.dtype()), 1, 4);
}

std::optional<Array> Attend::whole_bias() const {
  if (!causal_) return bias_;
  const std::int64_t queries = query_.shape(2);
  const std::int64_t keys = key_.shape(2);
  const Array order = bias_of(greater_equal(distances(keys - queries, queries, keys), 0));
  return bias_ ? *bias_ + order : order;
}

Array Attend::without_blind(const Array& x) const {
  if (!allows_blind_ || !bias_ || bias_->size() == 0) return x;
  const Array bias = *whole_bias();
  const Array is_hidden = logical_and(isinf(bias), less(bias, 0));
  return where(greater(sum(logical_not(is_hidden), Axes{3}, true), 0), x, 0);
}

Array Attend::scores() const {
  return matmul(query_, swapaxes(repeat_heads(key_, query_.shape(1)), 2, 3)) * scale_;
}

Array Attend::capped_scores() const {
  return cap_ > 0 ? tanh(scores() * (1 / cap_)) * cap_ : scores();
}

Array Attend::biased_scores() const {
  const std::optional<Array> bias = whole_bias();
  return bias ? capped_scores() + *bias : capped_scores();
}

Array Attend::weights() const {
  const Array biased = biased_scores();
  if (!sinks_) return without_blind(softmax(biased));
  const Array column =
      broadcast_to(*sinks_, {biased.shape(0), biased.shape(1), biased.shape(2), 1});
  return slice(softmax(concatenate({biased, column}, 3)), 3, 0, -1);
}

Array Attend::fused() const {
  if (query_.shape(2) != 1 || query_.size() == 0) {
    return attention(query_, key_, value_, {.scale = scale_, .causal = causal_}, bias_);
  }
  // When decoding, a group's heads become queries of one head, so the cache is not copied for each.
  const auto grouped = [&](const Array& x) {
    return x.shape(1) == 1
               ? x
               : reshape(x, {x.shape(0), key_.shape(1), x.shape(1) / key_.shape(1), x.shape(3)});
  };
  const Array y = attention(grouped(query_), key_, value_, {.scale = scale_},
                            bias_ ? std::optional(grouped(*bias_)) : std::nullopt);
  return reshape(y, {query_.shape(0), query_.shape(1), 1, value_.shape(3)});
}

Array Attend::result() const {
  return astype(cap_ > 0 || sinks_ ? matmul(weights(), repeat_heads(value_, query_.shape(1)))
                                   : without_blind(fused()),
                dtype_);
}

}  // namespace shoal::onnx
