#pragma once

// Seeded fields for the codec's tests.

#include <shoal/codec.h>
#include <shoal/shoal.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/shape.h"
#include "twin.h"

namespace shoal::test {

using Stream = std::vector<std::byte>;

inline double uniform(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11U) * 0x1p-53;
}

/// A few plane waves of about unit height, and even noise of the given height.
inline std::vector<double> waves(const Shape& shape, double noise, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<double> values(element_count(shape));
  for (int wave = 1; wave <= 4; ++wave) {
    std::vector<double> rates(shape.size());
    for (double& rate : rates) rate = 0.12 * wave * (uniform(random) - 0.5);
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
      double phase = wave;
      std::int64_t rest = at;
      for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        phase += rates[axis] * static_cast<double>(rest % shape[axis]);
      }
      values[at] += std::sin(phase) / wave;
    }
  }
  for (double& value : values) value += noise * (uniform(random) - 0.5);
  return values;
}

inline Stream compress_on_cpu(const Array& array, const codec::Options& options) {
  const DeviceScope cpu(Device::open("cpu"));
  return codec::compress(array, options);
}

inline Stream decode_on(const std::string& device, const Stream& stream,
                        const codec::Selection& selection = {}) {
  const DeviceScope scope(Device::open(device));
  const Array result = codec::Reader(stream).read(selection);
  return {result.bytes().begin(), result.bytes().end()};
}

}  // namespace shoal::test
