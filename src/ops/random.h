#pragma once

#include <shoal/random.h>

namespace shoal::random {

/// Names one draw: the same key always gives the same values.
struct Key {
  std::uint64_t seed = 0;
  std::uint64_t draw = 0;
};

/// Advances the calling thread's stream.
Key next_key();

Array uniform(const Shape& shape, Key key);
Array normal(const Shape& shape, Key key);

}  // namespace shoal::random
