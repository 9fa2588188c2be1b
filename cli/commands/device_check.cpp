#include "commands/device_check.h"

#include <fmt/format.h>
#include <shoal/error.h>
#include <shoal/nn.h>
#include <shoal/ops.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace shoal::cli {
namespace {

/// As a share of the largest result. Rounding stays far below it, and a wrong term far above.
constexpr double tolerance = 1e-4;
/// The devices may round a result to neighbouring values of f16.
constexpr double half_tolerance = 2e-3;

/// The same values in [-scale, scale] on every call.
Array noise(const Shape& shape, float scale = 1) {
  std::vector<float> values(std::reduce(shape.begin(), shape.end(), 1L, std::multiplies()));
  std::minstd_rand engine(values.size());
  std::uniform_real_distribution<float> uniform(-scale, scale);
  for (float& value : values) value = uniform(engine);
  return {values, shape};
}

Array whole_noise(const Shape& shape, float scale) {
  return astype(noise(shape, scale), DType::i32);
}

Array half_noise(const Shape& shape) { return astype(noise(shape), DType::f16); }

struct Check {
  const char* kernel;
  Array (*compute)();
  /// The optional feature that it tries, if any.
  std::string_view feature = {};
};

std::vector<Check> checks() {
  return {
      {"elementwise", [] { return gelu(noise({301, 67}, 3)) + tanh(noise({67}, 200)); }},
      {"sine of large arguments", [] { return sin(noise({4099}, 1e5)); }},
      {"signed remainder", [] { return remainder(whole_noise({4099}, 2000), 768); }},
      {"8-bit stores", [] { return astype(noise({4099}, 100), DType::i8); }},
      {"gather", [] { return take(noise({97, 33}), whole_noise({211}, 96), 0); }},
      {"sum", [] { return sum(abs(noise({3, 100003})), Axes{1}); }},
      {"softmax", [] { return softmax(noise({65, 1031}, 8)); }},
      {"layer norm", [] { return layer_norm(noise({65, 385}), noise({385}), noise({385})); }},
      {"matmul", [] { return matmul(noise({1031, 259}), noise({259, 517})); }},
      {"matmul of one row", [] { return matmul(noise({1, 2053}), noise({2053, 259})); }},
      {"convolution", [] { return relu(conv(noise({2, 19, 47, 53}), noise({37, 19, 3, 3}))); }},
      {"depthwise convolution",
       [] { return conv(noise({1, 24, 47, 53}), noise({24, 1, 5, 5}), {.stride = {2, 2}}, 24); }},
      {"transposed convolution",
       [] { return conv_transpose(noise({1, 17, 301}), noise({17, 9, 4}), {.stride = {2}}); }},
      {"pooling", [] { return max_pool(noise({1, 7, 47, 53}), {3, 3}); }},
      {"f16 matmul of one row",
       [] { return matmul(half_noise({1, 2053}), half_noise({2053, 259})); }, "f16"},
      {"matmul on matrix units",
       [] { return matmul(half_noise({263, 259}), half_noise({259, 137})); }, "matrices"},
      {"convolution on matrix units",
       [] { return conv(half_noise({2, 19, 17, 13}), half_noise({37, 19, 3, 3})); }, "matrices"},
      {"attention on matrix units",
       [] {
         return nn::attention(half_noise({2, 70, 32}), half_noise({2, 99, 32}),
                              half_noise({2, 99, 32}));
       },
       "matrices"},
  };
}

std::vector<float> result_on(Device device, const Check& check) {
  const DeviceScope scope(device);
  return astype(check.compute(), DType::f32).to_vector<float>();
}

std::string find_fault(Device device, const Check& check) try {
  const std::vector<float> expected = result_on(Device::open("cpu"), check);
  const std::vector<float> actual = result_on(device, check);
  float largest = 0;
  for (const float value : expected) largest = std::max(largest, std::abs(value));
  const double allowed = (check.feature.empty() ? tolerance : half_tolerance) * largest;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= allowed) continue;
    return fmt::format("element {} is {}, and {} on the CPU", i, actual[i], expected[i]);
  }
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace

std::vector<CheckResult> check_against_cpu(Device device) {
  std::vector<CheckResult> results;
  for (const Check& check : checks()) {
    if (check.feature.empty() || std::ranges::count(device.info().features, check.feature) > 0) {
      results.push_back({check.kernel, find_fault(device, check)});
    }
  }
  return results;
}

}  // namespace shoal::cli
