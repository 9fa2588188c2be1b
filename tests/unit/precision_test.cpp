// Weights that are kept as f16.

#include "graph/precision.h"

#include <array>
#include <cmath>

#include "graph/compiled.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

/// The engine gets f32 values, and the reference has them rounded.
Twin weights(const Shape& shape) {
  Twin twin = constant(sample(shape));
  for (double& value : twin.values) value = converted(value, f16);
  return twin;
}

TEST_P(EachDevice, MatmulWithHalfWeights) {
  const PrecisionScope scope(Precision::f16);
  constexpr auto sizes = std::to_array<std::array<std::int64_t, 3>>(
      {{1, 768, 512}, {3, 1031, 259}, {5, 7001, 3}, {65, 127, 129}, {4096, 72, 512}});
  for (const auto& [m, k, n] : sizes) {
    EXPECT_AGREES(matmul(sample({m, k}), weights({k, n})), text_of({m, k, n}));
    EXPECT_AGREES(matmul(sample({m, k}), transpose(weights({n, k}), {1, 0})), text_of({m, k, n}));
  }
  EXPECT_AGREES(matmul(sample({9, 100}), stride(weights({100, 203}), 1, 201, 100, -2)));
  EXPECT_AGREES(matmul(sample({2, 3, 9, 40}), weights({3, 40, 64})));
}

TEST_P(EachDevice, ConvolutionsWithHalfWeights) {
  const PrecisionScope scope(Precision::f16);
  const Window padded{.pad_before = {1, 1}, .pad_after = {1, 1}};
  EXPECT_AGREES(conv(sample({2, 24, 9, 11}), weights({30, 24, 3, 3}), padded));
  EXPECT_AGREES(conv_transpose(sample({1, 40, 21}), weights({40, 20, 8}), {.stride = {4}}));
}

// The CPU rounds these weights' spectra too.
TEST_P(EachDevice, LongConvolutionWithHalfWeights) {
  const PrecisionScope scope(Precision::f16);
  for (const std::int64_t taps : {3, 11}) {
    const Twin twin = conv(sample({1, 64, 200}), weights({64, 64, taps}));
    const std::vector<double> actual = read(twin.array);
    double error = 0;
    double norm = 0;
    for (std::size_t at = 0; at < actual.size(); ++at) {
      error = std::hypot(error, actual[at] - twin.values[at]);
      norm = std::hypot(norm, twin.values[at]);
    }
    EXPECT_LT(error, norm * 0x1p-11) << taps;
  }
}

TEST_P(EachDevice, EmbeddingWithHalfWeights) {
  const PrecisionScope scope(Precision::f16);
  EXPECT_AGREES(take(weights({300, 33}), sample({2, 7}, i32, -300, 299), 0));
  EXPECT_AGREES(take(constant(sample({3000, 4})), sample({7}, i32, 0, 2999), 0));
}

TEST_P(EachDevice, WeightsOutOfHalfRangeStayWhole) {
  const PrecisionScope scope(Precision::f16);
  for (const double largest : {1e-6, 1e5}) {
    EXPECT_AGREES(matmul(sample({5, 99}), constant(sample({99, 64}, f32, -largest, largest))));
  }
}

TEST(Precision, AWeightIsRoundedOnceAndItsSourceIsNotKept) {
  const DeviceScope device(Device::open("cpu"));
  int loads = 0;
  const Array weight = deferred_constant({128, 64}, f32, [&](void* values) {
    ++loads;
    std::fill_n(static_cast<float*>(values), 128 * 64, 1.0F + 0x1p-12F);
  });
  const auto total = [&] {
    return sum(shoal::matmul(Array(std::vector(128, 1.0F), {128}), weight)).item<float>();
  };
  {
    const PrecisionScope scope(Precision::f16);
    EXPECT_EQ(total(), 8192);
    loads = 0;
    EXPECT_EQ(total(), 8192);
    EXPECT_EQ(loads, 0);
  }
  EXPECT_EQ(total(), 8194);
  EXPECT_EQ(loads, 1);
}

}  // namespace
}  // namespace shoal::test
