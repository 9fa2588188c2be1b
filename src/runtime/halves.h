#pragma once

// Runs of f32 values on their way to f16.

#include <span>

#include "base/dtype.h"

namespace shoal {

/// Whether none overflows, and the largest is well clear of the range where f16 loses digits.
bool suit_f16(std::span<const float> values);

void round_to_f16(std::span<const float> values, Half* halves);

}  // namespace shoal
