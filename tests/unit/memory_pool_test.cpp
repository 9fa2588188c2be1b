#include "platform/memory_pool.h"

#include <gtest/gtest.h>

#include <vector>

namespace shoal {
namespace {

/// A pool whose blocks are only counted.
class CountedPool : public testing::Test {
 protected:
  /// Holds blocks of these sizes at once.
  void use(std::initializer_list<std::size_t> mebibytes) {
    std::vector<Memory> blocks;
    for (const std::size_t size : mebibytes) blocks.push_back(pool.acquire(size << 20U));
  }

  int blocks_made = 0;
  std::size_t mebibytes_held = 0;
  MemoryPool pool{[this](std::size_t bytes) {
    ++blocks_made;
    mebibytes_held += bytes >> 20U;
    return Memory(this, [this, bytes](void*) { mebibytes_held -= bytes >> 20U; });
  }};
};

TEST_F(CountedPool, GrowingInputsLeaveNoBlocksBehind) {
  for (std::size_t size = 8; size <= 16; ++size) use({4 * size, size, size});
  EXPECT_EQ(mebibytes_held, 64 + 16 + 16);
}

TEST_F(CountedPool, RepeatedWorkSoonNeedsNoNewBlocks) {
  const auto work = [this] {
    use({2, 2, 3});
    use({6, 2});
    use({20, 7, 7});
    use({64, 4});
  };
  for (int round = 0; round < 3; ++round) work();
  const int settled = blocks_made;
  for (int round = 0; round < 10; ++round) work();
  EXPECT_EQ(blocks_made, settled);
}

TEST_F(CountedPool, ASmallBlockPassesToAnotherThreadOnlyIfAsked) {
  std::thread([this] { pool.acquire(4096); }).join();
  const Memory passed = pool.acquire(4096, Reuse::any);
  EXPECT_EQ(blocks_made, 1);
  std::thread([this] { pool.acquire(4096); }).join();
  const Memory own = pool.acquire(4096);
  EXPECT_EQ(blocks_made, 3);
}

}  // namespace
}  // namespace shoal
