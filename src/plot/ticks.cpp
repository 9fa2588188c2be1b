#include "plot/ticks.h"

#include <fmt/format.h>

#include <cmath>

namespace shoal::image {

std::vector<Tick> ticks(double low, double high, int pixels) {
  const double least_step = (high - low) / 12;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / decade;
  const double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<Tick> result;
  // The slack keeps a tick that rounding puts just past an end.
  for (auto i = std::lround(std::ceil(low / step - 1e-9)); i <= high / step + 1e-9; ++i) {
    const auto offset = std::lround((i * step - low) / (high - low) * (pixels - 1));
    result.push_back({static_cast<int>(offset), fmt::format("{:g}", i * step)});
  }
  return result;
}

}  // namespace shoal::image
