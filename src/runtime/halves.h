#pragma once

// Runs of f32 values on their way to f16.

#include <span>

#include "base/layout.h"

namespace shoal {

/// Whether none overflows, and the largest is well clear of the range where f16 loses digits.
bool suit_f16(std::span<const float> values);

/// Whether its rows are whole, aligned runs of `count` elements. Matrix units read eights.
bool lies_in_runs(const Layout& layout, std::int64_t count);

void round_to_f16(std::span<const float> values, Half* halves);

}  // namespace shoal
