#include "ops/random.h"

#include <shoal/indexing.h>

#include <numbers>

#include "graph/trace.h"
#include "ops/autodiff/batching.h"
#include "ops/common.h"

namespace shoal::random {

void seed(std::uint64_t value) { seed_stream(value); }

Array uniform(const Shape& shape, std::optional<std::uint64_t> seed) {
  const Draw draw = seed ? fixed_draw(*seed) : next_draw();
  const Array values = Node::make(primitive::Random{draw.skipped}, DType::f32, shape, {draw.key});
  return seed ? values : drawn_for_each_example(values);
}

/// Box and Muller's transform.
Array normal(const Shape& shape, std::optional<std::uint64_t> seed) {
  const Array pairs = uniform({2, element_count(shape)}, seed);
  const auto half = [&](int index) { return reshape(slice(pairs, 0, index, index + 1), shape); };
  return sqrt(log(half(0)) * -2.0) * cos(half(1) * (2 * std::numbers::pi));
}

Array multinomial(const Array& logits, std::int64_t count, std::optional<std::uint64_t> seed) {
  if (logits.ndim() == 0 || logits.shape(-1) == 0 || count < 0) {
    fail("multinomial: cannot draw {} from the logits {}", count, to_string(logits.shape()));
  }
  const Array bounds = cumsum(softmax(astype(logits, real_type(logits.dtype()))), -1);
  const Array draws = uniform(joined(shape_before(logits, logits.ndim() - 1), {count}), seed);
  return searchsorted(slice(bounds, -1, 0, -1), draws * slice(bounds, -1, -1, {}), Side::right);
}

Array multinomial(const Array& logits, std::int64_t count) {
  return multinomial(logits, count, std::nullopt);
}

Array uniform(const Shape& shape) { return uniform(shape, std::nullopt); }
Array normal(const Shape& shape) { return normal(shape, std::nullopt); }

}  // namespace shoal::random
