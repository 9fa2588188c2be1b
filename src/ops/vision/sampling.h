#pragma once

#include <shoal/vision.h>

namespace shoal::vision {

/// `map_coordinates`, where the first axis of the coordinates has an entry for each of `images`:
/// the positions in the batch to sample from.
Array sample_images(const Array& x, const Array& images, const std::vector<Array>& coordinates,
                    const Sampling& sampling);

/// What `astype` gives, but integers are rounded to the nearest.
Array rounded_to(const Array& x, DType dtype);

}  // namespace shoal::vision
