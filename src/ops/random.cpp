#include "ops/random.h"

#include <numbers>

#include "graph/trace.h"
#include "ops/common.h"

namespace shoal::random {

void seed(std::uint64_t value) { seed_stream(value); }

Array uniform(const Shape& shape, std::optional<std::uint64_t> seed) {
  const Draw draw = seed ? fixed_draw(*seed) : next_draw();
  return Node::make(primitive::Random{draw.skipped}, DType::f32, shape, {draw.key});
}

/// Box and Muller's transform.
Array normal(const Shape& shape, std::optional<std::uint64_t> seed) {
  const Array pairs = uniform({2, element_count(shape)}, seed);
  const auto half = [&](int index) { return reshape(slice(pairs, 0, index, index + 1), shape); };
  return sqrt(log(half(0)) * -2.0) * cos(half(1) * (2 * std::numbers::pi));
}

Array uniform(const Shape& shape) { return uniform(shape, std::nullopt); }
Array normal(const Shape& shape) { return normal(shape, std::nullopt); }

}  // namespace shoal::random
