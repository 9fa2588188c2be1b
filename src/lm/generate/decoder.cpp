#include "lm/generate/decoder.h"

#include <shoal/indexing.h>
#include <shoal/nn.h>

#include <algorithm>
#include <cmath>

#include "base/convert.h"
#include "base/shape.h"
#include "graph/precision.h"
#include "ops/layers/layers.h"

namespace shoal::gpt {
namespace {

/// Each capacity is another plan, while a step attends over the whole cache.
constexpr std::int64_t capacity_step = 128;

/// Finite, since shaders may assume that there is no infinity.
constexpr float hidden = -1e30F;

/// The inputs of a token's step. The caches follow.
enum Input : std::uint8_t { embedded, position, mask, first_cache };

void take_results(Decoder::Sequence& sequence, Arrays results) {
  sequence.logits = results.back();
  results.pop_back();
  sequence.caches = std::move(results);
}

Array in_precision(const Array& table, Precision precision) {
  const PrecisionScope scope(precision);
  return half_weight(table, Array(Tokens{0}, {1})).value_or(table);
}

template <class T>
void append_row(std::span<const std::byte> table, Token token, std::int64_t width,
                std::vector<float>& rows) {
  const std::span row(reinterpret_cast<const T*>(table.data()) + token * width, width);
  std::ranges::transform(row, std::back_inserter(rows), convert<float, T>);
}

}  // namespace

Decoder::Decoder(const Architecture& architecture, const Weights& weights, Precision precision)
    : architecture_(architecture),
      network_(architecture, weights),
      precision_(precision),
      token_table_(in_precision(weights.at("wte.weight"), precision)),
      token_rows_(token_table_.bytes()),
      read_prompt_(compile(std::bind_front(&Decoder::trace_prompt, this))),
      read_token_(std::bind_front(&Decoder::trace_token, this), false) {
  if (!architecture.is_modern()) position_table_ = weights.at("wpe.weight").values<float>();
}

Decoder::Sequence Decoder::start(std::span<const Token> prompt) const {
  prompt = prompt.last(std::min<std::size_t>(prompt.size(), architecture_.context));
  Sequence sequence{{prompt.begin(), prompt.end()}, {}, 0};
  take_results(sequence, read_prompt_({embed(prompt, 0)}));
  return sequence;
}

void Decoder::extend(Sequence& sequence, Token token) const {
  const std::int64_t place = std::ssize(sequence.tokens);
  sequence.tokens.push_back(token);
  if (place == architecture_.context) {
    // What is cached depends on positions and on the dropped tokens, so it is computed anew.
    sequence = start(std::span(sequence.tokens).last(ceil_div(place, 2)));
    return;
  }
  if (place == sequence.caches.front().shape(0)) {
    for (Array& cache : sequence.caches) cache = with_room(cache, place);
  }

  const std::int64_t capacity = sequence.caches.front().shape(0);
  std::vector<float> visible(capacity, hidden);
  std::fill_n(visible.begin(), place + 1, 0);
  Arrays inputs = {embed({&token, 1}, place), Array(Tokens{static_cast<Token>(place)}, {1}),
                   Array(visible, {capacity})};
  // Moved, so that they are updated in place.
  std::ranges::move(sequence.caches, std::back_inserter(inputs));
  take_results(sequence, read_token_(std::move(inputs)));
}

Array Decoder::embed(std::span<const Token> tokens, std::int64_t first_position) const {
  const std::int64_t width = architecture_.width;
  std::vector<float> rows;
  const auto append = token_table_.dtype() == DType::f16 ? append_row<Half> : append_row<float>;
  for (const Token token : tokens) append(token_rows_, token, width, rows);
  if (!position_table_.empty()) {
    std::ranges::transform(rows, position_table_.subspan(first_position * width), rows.begin(),
                           std::plus());
  }
  return {rows, {std::ssize(tokens), width}};
}

/// Pads a cache of `length` rows to hold at least one more, if the context does.
Array Decoder::with_room(const Array& cache, std::int64_t length) const {
  const auto capacity =
      std::min<std::int64_t>(round_up(length + 1, capacity_step), architecture_.context);
  return pad(cache, {0, 0}, {capacity - length, 0});
}

Array Decoder::to_cache(const Array& projected, const Heads& heads) const {
  if (!architecture_.is_modern()) return slice(projected, 1, architecture_.width, {});
  return concatenate({network_.from_heads(heads.key), network_.from_heads(heads.value)}, 1);
}

Arrays Decoder::trace_prompt(const Arrays& inputs) const {
  const PrecisionScope scope(precision_);
  const std::int64_t length = inputs[embedded].shape(0);
  const Array positions = arange(0, length, 1, DType::i32);
  Arrays results;
  const Array x = network_.transform(inputs[embedded], [&](int, const Array& projected) {
    const Heads heads = network_.split(projected, positions);
    results.push_back(with_room(to_cache(projected, heads), length));
    return nn::attention(heads.query, heads.key, heads.value, {.causal = true});
  });
  results.push_back(network_.score(slice(x, 0, -1, {})));
  return results;
}

Arrays Decoder::trace_token(const Arrays& inputs) const {
  const PrecisionScope scope(precision_);
  const std::int64_t width = architecture_.width;
  Arrays results;
  const Array x = network_.transform(inputs[embedded], [&](int layer, const Array& projected) {
    const Heads heads = network_.split(projected, inputs[position]);
    const Array& cache = results.emplace_back(
        scatter(inputs[first_cache + layer], inputs[position], to_cache(projected, heads), 0));
    const auto cached = [&](std::int64_t first) {
      return network_.to_heads(slice(cache, 1, first, first + width), cache.shape(0));
    };
    // A token sees itself, so this needs none of `nn::attention`'s care for a wholly masked query.
    const double scale = 1 / std::sqrt(static_cast<double>(heads.query.shape(-1)));
    return attention(heads.query, cached(0), cached(width), work::Attention{scale}, inputs[mask]);
  });
  results.push_back(network_.score(x));
  return results;
}

}  // namespace shoal::gpt
