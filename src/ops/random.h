#pragma once

#include <shoal/random.h>

#include <optional>

namespace shoal::random {

/// With a seed, the first draw of that seed's stream, leaving the thread's own stream as it is.
Array uniform(const Shape& shape, std::optional<std::uint64_t> seed);
Array normal(const Shape& shape, std::optional<std::uint64_t> seed);
Array multinomial(const Array& logits, std::int64_t count, std::optional<std::uint64_t> seed);

}  // namespace shoal::random
