#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace shoal {

/// For a lock that is taken for every kernel and seldom held long. Sleeping and being woken costs
/// more than the wait, so it only naps once the holder has proved slow.
class SpinningMutex {
 public:
  void lock() {
    constexpr int spins = 1 << 16;
    constexpr int yields = 256;
    for (int attempt = 0; !try_lock(); attempt += attempt < spins + yields ? 1 : 0) {
      if (attempt == spins + yields) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      } else if (attempt >= spins) {
        std::this_thread::yield();
      }
    }
  }

  bool try_lock() {
    return !is_held_.test(std::memory_order_relaxed) &&
           !is_held_.test_and_set(std::memory_order_acquire);
  }

  void unlock() { is_held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag is_held_;
};

}  // namespace shoal
