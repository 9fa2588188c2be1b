#pragma once

// Files mark missing cells with an extreme value, such as -9999 or 1e20, and seldom tell a codec.
// So the least and the greatest value always come back exactly, and those far from the rest are set
// aside like NaN.

#include "codec/source.h"

namespace shoal::codec {

/// A tolerance with the source's extremes and no bound yet. `surveys`, of every brick with all but
/// `fill` valid, are narrowed to the range that it finds.
Tolerance find_extremes(Source& source, double fill, std::span<Survey> surveys);

}  // namespace shoal::codec
