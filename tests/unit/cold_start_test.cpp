// What shortens the wait for a first result.

#include <algorithm>
#include <atomic>

#include "backend/gpu/unused_functions.h"
#include "graph/compiled.h"
#include "graph/opening_device.h"
#include "graph/precision.h"
#include "graph/read_ahead.h"
#include "runtime/thread_mode.h"
#include "suites.h"

namespace shoal::test {
namespace {

TEST(ColdStart, AnOpeningGpuIsCurrentOutsideOtherScopes) {
  const OpeningDevice opening("gpu");
  EXPECT_EQ(expected_device().id, "gpu:0");
  EXPECT_EQ(current_device().info().id, "gpu:0");
  EXPECT_LE(opening.opened_at(), std::chrono::steady_clock::now());
  const DeviceScope scope(Device::open("cpu"));
  EXPECT_EQ(expected_device().id, "cpu");
  EXPECT_EQ(current_device().info().id, "cpu");
}

TEST(ColdStart, AMissingGpuFailsWhenItIsNeeded) {
  const OpeningDevice opening("gpu:99");
  EXPECT_ERROR(expected_device(), "there is no device gpu:99");
  EXPECT_ERROR(current_device(), "there is no device gpu:99");
}

TEST(ColdStart, AShaderKeepsOnlyTheFunctionsThatItReaches) {
  const std::string head = "const A = 1u;";
  const std::string inner = "\nfn inner() -> u32 { return A; }";
  const std::string outer = "\nfn outer() -> u32 {\nif true { // }\n}\nreturn 1u +inner();\n}";
  const std::string unused = "\nfn ner() { _ = spare(); }\nfn spare() -> u32 { return outer(); }";
  const std::string main = "\n@compute @workgroup_size(1)\nfn main() { _ = outer(); }\n";
  EXPECT_EQ(gpu::without_unused_functions(head + inner + unused + outer + main),
            head + inner + outer + main);
}

TEST_P(EachDevice, WeightsThatWereReadAheadAreReadOnce) {
  constexpr std::int64_t side = 128;
  const bool on_gpu = current_device().info().id != "cpu";
  for (const Precision precision : {Precision::f32, Precision::f16}) {
    for (const bool holds_copies : {true, false}) {
      std::atomic<int> reads = 0;
      DeferredWeights weights;
      const Array weight = [&] {
        const DeferredWeights::Collector collector(weights);
        return deferred_constant({side, side}, DType::f32, [&](void* data) {
          ++reads;
          std::fill_n(static_cast<float*>(data), side * side, 0.25F);
        });
      }();
      std::vector<Memory> copies = weights.read_ahead(precision);
      EXPECT_EQ(reads, on_gpu ? 1 : 0);
      if (!holds_copies) copies.clear();

      const PrecisionScope scope(precision);
      const Array row(std::vector<float>(side, 2), {1, side});
      EXPECT_EQ(matmul(row, weight).to_vector<float>(), std::vector<float>(side, 64));
      if (on_gpu) {
        EXPECT_EQ(reads == 1, holds_copies);
      }
    }
  }
}

TEST_P(GpuOnly, AHurriedPlanLeavesOtherSizesToTheNext) {
  const Twin weight = constant(sample({24, 8}));
  // No other test has this expression, and so its pipelines.
  const CompiledFunction compiled([&](const std::vector<Array>& inputs) {
    return std::vector{abs(relu(abs(relu(matmul(inputs[0], weight.array)))))};
  });
  const auto compiles_for = [&](std::int64_t rows) {
    const Twin x = sample({rows, 24});
    Twin result = call("relu", matmul(x, weight));
    const std::int64_t before = counters().compiles;
    result.array = compiled({x.array})[0];
    const std::int64_t compiles = counters().compiles - before;
    EXPECT_AGREES(result);
    return compiles;
  };
  {
    const Hurrying hurrying;
    EXPECT_GT(compiles_for(2), 0);
  }
  EXPECT_GT(compiles_for(3), 0);
  EXPECT_EQ(compiles_for(40), 0);
}

}  // namespace
}  // namespace shoal::test
