// Only NVIDIA's GPUs run these stagings, so they are checked here without one.

#include <gtest/gtest.h>

#include <numeric>

#include "backend/gpu/fft/radices.h"
#include "runtime/fourier.h"

namespace shoal::test {
namespace {

TEST(FourierRadices, LongStagingsCoverTheirLengthWithinTheLimits) {
  for (const std::int64_t most_threads : {256, 1024}) {
    for (std::int64_t length = 4097; length <= 24576; ++length) {
      if (prime_factors(length).back() > gpu::largest_radix) continue;
      const auto staging = gpu::stage_long_transform(length, most_threads, true);
      if (!staging) continue;
      const auto& [radices, lanes, pairs_up] = *staging;
      ASSERT_EQ(std::accumulate(radices.begin(), radices.end(), 1, std::multiplies{}), length);
      ASSERT_LE(lanes, pairs_up ? 256 : most_threads);
      for (const std::int64_t radix : radices) {
        ASSERT_LE(ceil_div(length / radix, lanes) * radix, gpu::largest_radix);
      }
    }
  }
}

TEST(FourierRadices, CommonLengthsUpTo20000TakeOnePass) {
  for (const std::int64_t length : {8192, 10000, 11025, 12288, 14400, 16000, 16384, 19683, 20000}) {
    EXPECT_TRUE(gpu::stage_long_transform(length, 1024, true)) << length;
  }
  EXPECT_FALSE(gpu::stage_long_transform(32768, 1024, true));
}

}  // namespace
}  // namespace shoal::test
