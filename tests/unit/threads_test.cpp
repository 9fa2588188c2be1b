// Threads compute side by side, and keep their errors to themselves.

#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "graph/compiled.h"
#include "runtime/parallel.h"
#include "suites.h"

namespace shoal::test {
namespace {

template <class Work>
auto in_another_thread(const Work& work) {
  return std::async(std::launch::async, [work, device = current_device()] {
    const DeviceScope scope(device);
    return work();
  });
}

Array given(std::vector<float> values) { return {values, {std::ssize(values)}}; }

TEST_P(EachDevice, OneThreadsKernelDoesNotHoldUpAnothers) {
  // The product cannot finish until its weights are let through, and those wait for the sum.
  std::latch product_began(1);
  std::latch sum_ended(1);
  const Array weights = deferred_constant({128, 128}, DType::f32, [&](void* values) {
    product_began.count_down();
    sum_ended.wait();
    std::fill_n(static_cast<float*>(values), 128 * 128, 1.0F);
  });
  const auto model = compile([&](const Arrays& in) { return Arrays{sum(matmul(in[0], weights))}; });
  auto product = in_another_thread(
      [&] { return model({Array(std::vector(512, 1.0F), {4, 128})})[0].item<float>(); });
  product_began.wait();
  EXPECT_EQ(sum(given({1, 2, 3, 4}) + 1).item<float>(), 14);
  sum_ended.count_down();
  EXPECT_EQ(product.get(), 512 * 128);
}

TEST_P(GpuOnly, ABadIndexReachesOnlyThoseWhoReadItsResults) {
  const Array table = given({1, 2, 3});
  const Array ids(std::vector{0, 1}, {2});
  const Array fine = table * 2;
  const Array spoiled = take(table, ids + 7, 0) + 1;
  eval({fine, spoiled});

  EXPECT_EQ(in_another_thread([&] {
              const Array own = take(fine, ids + 1, 0);
              eval({own});
              current_device().synchronize();
              return sum(own).item<float>();
            }).get(),
            10);
  EXPECT_ERROR(in_another_thread([&] { return sum(spoiled).item<float>(); }).get(), "out of range");
  EXPECT_ERROR(spoiled.bytes(), "out of range");
  EXPECT_EQ(sum(take(fine, ids + 1, 0)).item<float>(), 10);
}

TEST_P(EachDevice, ThreadsPassArraysToEachOther) {
  constexpr int threads = 4;
  constexpr int rounds = 40;
  std::mutex mutex;
  Array latest = given(std::vector(70'000, 0.0F));
  std::vector<std::future<void>> workers;
  workers.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    workers.push_back(in_another_thread([&] {
      for (int round = 0; round < rounds; ++round) {
        std::unique_lock lock(mutex);
        const Array next = latest = latest + 1;
        lock.unlock();
        const std::span<const float> values = next.values<float>();
        EXPECT_EQ(values.front(), values.back());
      }
    }));
  }
  for (auto& worker : workers) worker.get();
  EXPECT_EQ(min(latest).item<float>(), threads * rounds);
}

TEST(Threads, JobsShareThePoolAndKeepTheirErrors) {
  const auto run = [](bool throws) {
    for (int round = 0; round < 300; ++round) {
      std::atomic<std::int64_t> total = 0;
      try {
        parallel_for(20, [&](std::int64_t task) {
          parallel_for(2, [&](std::int64_t) { total += task; });
          if (throws && task == 7) throw Error("its own");
        });
        if (throws || total != 380) return false;
      } catch (const Error&) {
        if (!throws) return false;
      }
    }
    return true;
  };
  std::vector<std::future<bool>> jobs;
  for (const bool throws : {true, false, true, false})
    jobs.push_back(std::async(std::launch::async, run, throws));
  for (auto& job : jobs) EXPECT_TRUE(job.get());
}

TEST(Threads, PairsRunBothHalvesAndKeepTheirErrors) {
  const auto run = [](int thrower) {
    for (int round = 0; round < 300; ++round) {
      std::array<std::atomic<std::int64_t>, 3> totals{};
      const auto half = [&](int which) {
        parallel_for(20, [&](std::int64_t task) { totals[which] += task; });
        if (which == thrower) throw Error("its own");
      };
      const auto caller = std::this_thread::get_id();
      bool has_moved = false;
      const auto own = [&] {
        has_moved = std::this_thread::get_id() != caller;
        half(0);
      };
      try {
        side_by_side(own, [&] { side_by_side([&] { half(1); }, [&] { half(2); }); });
        if (thrower >= 0 || totals[1] != 190 || totals[2] != 190) return false;
      } catch (const Error&) {
        if (thrower < 0) return false;
      }
      if (has_moved || totals[0] != 190) return false;
    }
    return true;
  };
  EXPECT_TRUE(run(-1));
  std::vector<std::future<bool>> pairs;
  for (const int thrower : {-1, 0, 1, 2})
    pairs.push_back(std::async(std::launch::async, run, thrower));
  for (auto& pair : pairs) EXPECT_TRUE(pair.get());
}

}  // namespace
}  // namespace shoal::test
