#pragma once

// The marks along a plot's axis.

#include <string>
#include <vector>

namespace shoal::image {

struct Tick {
  int offset;  ///< in pixels from the low end
  std::string label;
};

/// At multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> ticks(double low, double high, int pixels);

}  // namespace shoal::image
