// Some drivers compile a shader and then compute it wrongly, which a user hears as garbled speech.
// These cases use what the models lean on: workgroup memory, barriers, and the elementary
// functions.

#include "self_check.h"

#include <shoal/ops.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/shape.h"

namespace shoal::web {
namespace {

/// Values from -1 to 1, with no pattern along any axis.
Array sample(const Shape& shape) {
  std::vector<float> values(element_count(shape));
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at] = static_cast<float>(std::sin(static_cast<double>(at * at + values.size())));
  }
  return {values, shape};
}

struct Case {
  const char* name;
  Array (*compute)();
};

constexpr auto cases = std::to_array<Case>({
    {"matmul", [] { return matmul(sample({37, 70}), sample({70, 45})); }},
    {"conv_transpose",
     [] { return conv_transpose(sample({1, 8, 50}), sample({8, 6, 4}), {.stride = {2}}); }},
    {"softmax", [] { return softmax(sample({5, 300}) * 4); }},
    // A vocoder takes the sine of phases that run into the thousands.
    {"sin, tanh and exp",
     [] {
       const Array x = sample({500});
       return sin(floor(x * 4096)) + tanh(x * 100) + exp(x);
     }},
});

std::vector<float> computed_on(const Device& device, const Case& test) {
  const DeviceScope scope(device);
  return test.compute().to_vector<float>();
}

/// WGSL lets `sin` be off by 2^-11, and a faulty driver is off by far more than twice that.
bool agree(const std::vector<float>& found, const std::vector<float>& expected) {
  const float largest = std::abs(std::ranges::max(expected, {}, [](float x) { return x * x; }));
  return std::ranges::equal(found, expected,
                            [&](float a, float b) { return std::abs(a - b) <= largest / 1024; });
}

bool passes(const Device& gpu) {
  const auto give_up = [&](std::string_view cause) {
    notice(fmt::format("{} fails its self-check, so the CPU is used: {}", gpu.info().name, cause));
    return false;
  };
  try {
    for (const Case& test : cases) {
      if (!agree(computed_on(gpu, test), computed_on(Device::open("cpu"), test))) {
        return give_up(fmt::format("it computes {} wrongly", test.name));
      }
    }
  } catch (const Error& error) {
    return give_up(error.what());
  }
  return true;
}

}  // namespace

Device open_checked(std::string_view id) {
  const Device device = Device::open(id);
  if (device.info().id == "cpu") return device;
  static const bool is_sound = passes(device);
  return is_sound ? device : Device::open("cpu");
}

}  // namespace shoal::web
