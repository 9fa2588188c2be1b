#pragma once

// A brick's integers to and from the quantised bands of a recipe's tree.

#include "codec/cpu/plane.h"

namespace shoal::codec {

/// CDF 9/7's, in 32768ths, nudged so that a constant leaves almost nothing in the high half.
inline constexpr std::array<std::int32_t, 4> lifting_factors{-51974, -1737, 28928, 14533};
/// The halves are not rescaled, so each split multiplies a constant by this.
inline constexpr double low_gain = 1.230297;
/// The quantiser saturates here. Corrections make up for it, as for any overflow.
inline constexpr std::uint32_t largest_coefficient = 1U << 30U;

/// `integers` are relative to the grid's centre.
std::vector<Plane> to_bands(const Recipe& recipe, const std::int32_t* integers, const Extent& brick,
                            std::int32_t step);

/// The cells of `node`, which is 0 or on the way to the lowest band, from the bands below it.
Buffer<std::int32_t> from_bands(const Recipe& recipe, std::span<const Plane> planes,
                                const Extent& brick, std::int32_t step, int node = 0);

/// One band's part of `to_bands`.
void quantise(const std::int32_t* cells, const Band& band, std::int32_t step, Plane& plane);

}  // namespace shoal::codec
