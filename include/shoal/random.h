#pragma once

// Random arrays. Each thread has its own stream, which starts from seed 0 and is the same on every
// device. A model's random operators draw from it too.

#include <shoal/array.h>

#include <cstdint>

#pragma GCC visibility push(default)
namespace shoal::random {

/// Restarts the calling thread's stream.
void seed(std::uint64_t value);

/// f32 values between 0 and 1, and never either.
Array uniform(const Shape& shape);
/// f32 values with mean 0 and deviation 1.
Array normal(const Shape& shape);
/// `count` classes for each row of `logits`, [..., class], drawn by its softmax: i64 [..., count].
Array multinomial(const Array& logits, std::int64_t count);

}  // namespace shoal::random
#pragma GCC visibility pop
