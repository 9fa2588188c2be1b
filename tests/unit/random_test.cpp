#include <cmath>
#include <thread>

#include "graph/compiled.h"
#include "suites.h"

namespace shoal::test {
namespace {

TEST_P(EachDevice, UniformValuesArePhilox) {
  // The generator's published answer for a counter and a key of zeros.
  std::vector<double> expected;
  for (const std::uint32_t word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}) {
    expected.push_back((word >> 8U | 1U) * 0x1p-24);
  }
  random::seed(0);
  EXPECT_EQ(read(random::uniform({4})), expected);
}

TEST_P(EachDevice, ASeedGivesTheSameStreamOnEveryDeviceAndThread) {
  const auto draws = [] {
    random::seed(0x1234'5678'9abc);
    const Array first = random::uniform({3, 7});
    return read(shoal::concatenate({reshape(first, {-1}), random::uniform({40001})}));
  };
  std::vector<double> on_cpu;
  std::thread([&] {
    const DeviceScope scope(Device::open("cpu"));
    on_cpu = draws();
  }).join();
  EXPECT_EQ(draws(), on_cpu);
  EXPECT_NE(on_cpu[0], on_cpu[21]);
  random::seed(1);
  EXPECT_NE(read(random::uniform({}))[0], on_cpu[0]);
}

TEST_P(EachDevice, NormalValuesHaveTheirMoments) {
  random::seed(7);
  const std::vector<double> values = read(random::normal({200, 500}));
  const auto count = static_cast<double>(values.size());
  for (const auto& [power, mean, variance] :
       std::vector<std::array<double, 3>>{{1, 0, 1}, {2, 1, 2}, {3, 0, 15}, {4, 3, 96}}) {
    double total = 0;
    for (const double value : values) total += std::pow(value, power);
    EXPECT_NEAR(total / count, mean, 4 * std::sqrt(variance / count)) << power;
  }
}

TEST_P(EachDevice, ACompiledFunctionDrawsAfresh) {
  const CompiledFunction noisy([](const std::vector<Array>& inputs) {
    return std::vector{inputs[0] + random::uniform({8})};
  });
  const Array x = sample({8}).array;
  random::seed(3);
  const std::vector<double> first = read(noisy({x})[0]);
  EXPECT_NE(read(noisy({x})[0]), first);
  random::seed(3);
  EXPECT_EQ(read(noisy({x})[0]), first);
}

}  // namespace
}  // namespace shoal::test
