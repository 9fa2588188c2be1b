#pragma once

// Runs of f32 values on their way to f16, and back.

#include <span>

#include "base/layout.h"

namespace shoal {

/// NaN if there is one.
float largest_magnitude(std::span<const float> values);

inline bool fit_f16(std::span<const float> values) { return largest_magnitude(values) <= 65504; }

/// Whether none overflows, and the largest is well clear of the range where f16 loses digits.
bool suit_f16(std::span<const float> values);

/// Whether its rows are whole, aligned runs of `count` elements. Matrix units read eights.
bool lies_in_runs(const Layout& layout, std::int64_t count);

void round_to_f16(std::span<const float> values, Half* halves);
void widen_f16(const Half* halves, std::span<float> values);

}  // namespace shoal
