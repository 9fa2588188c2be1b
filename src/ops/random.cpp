#include "ops/random.h"

#include <numbers>

#include "graph/model.h"
#include "ops/common.h"

namespace shoal::random {
namespace {

Key& stream() {
  thread_local Key key;
  return key;
}

}  // namespace

void seed(std::uint64_t value) { stream() = {value, 0}; }

Key next_key() {
  forbid_replay();
  return {stream().seed, stream().draw++};
}

Array uniform(const Shape& shape, Key key) {
  return Node::make(primitive::Random{key.seed, key.draw}, DType::f32, shape, {});
}

/// Box and Muller's transform.
Array normal(const Shape& shape, Key key) {
  const Array pairs = uniform({2, element_count(shape)}, key);
  const auto half = [&](int index) { return reshape(slice(pairs, 0, index, index + 1), shape); };
  return sqrt(log(half(0)) * -2.0) * cos(half(1) * (2 * std::numbers::pi));
}

Array uniform(const Shape& shape) { return uniform(shape, next_key()); }
Array normal(const Shape& shape) { return normal(shape, next_key()); }

}  // namespace shoal::random
