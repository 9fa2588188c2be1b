#include "core/parallel.h"

#include <shoal/device.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/os.h"
#include "core/shape.h"
#include "core/statistics.h"

namespace shoal {
namespace {

/// Spins briefly, then offers the core to others, so that a crowded machine is not made worse.
void relax(int attempt) {
  constexpr int spins = 64;
  if (attempt >= spins) {
    std::this_thread::yield();
    return;
  }
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

/// Threads take tasks from one counter. The caller takes part, and waits for tasks rather than for
/// threads, so one that the system has not woken yet delays nobody.
class Workers {
 public:
  explicit Workers(int count) {
    for (int index = 0; index < count; ++index) threads_.emplace_back([this] { serve(); });
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  ~Workers() {
    stopping_ = true;
    wake_all();
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] int count() const { return static_cast<int>(threads_.size()); }
  /// Whether the threads stayed behind in a parent process.
  [[nodiscard]] bool are_inherited() const { return forks_at_start_ != fork_count(); }

  void run(std::int64_t count, const std::function<void(std::int64_t)>& task) {
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    if (sleepers_ > 0) wake_all();
    work();
    for (int attempt = 0; unfinished_ > 0; ++attempt) relax(attempt);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void wake_all() {
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  void work() {
    std::int64_t left = unclaimed_;
    while (left > 0) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      try {
        (*task_)(count_ - left);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (!error_) error_ = std::current_exception();
      }
      --unfinished_;
      left = unclaimed_;
    }
  }

  void serve() {
    // A model's kernels follow each other within microseconds, and waking a thread takes tens.
    constexpr double stay_awake_us = 300;
    const auto wanted = [this] { return unclaimed_ > 0 || stopping_; };
    while (!stopping_) {
      work();
      const double deadline = now_us() + stay_awake_us;
      for (int attempt = 0; !wanted() && now_us() < deadline; ++attempt) relax(attempt);
      if (wanted()) continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, wanted);
      --sleepers_;
    }
  }

  int forks_at_start_ = fork_count();
  const std::function<void(std::int64_t)>* task_ = nullptr;
  std::int64_t count_ = 0;
  std::atomic<std::int64_t> unclaimed_ = 0;
  std::atomic<std::int64_t> unfinished_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> threads_;
};

std::atomic<int>& chosen_thread_count() {
  static std::atomic<int> count = usable_cores();
  return count;
}

}  // namespace

void set_thread_count(int count) {
  constexpr int most = 1024;
  if (count < 1 || count > most) fail("the thread count must be from 1 to {}, not {}", most, count);
  chosen_thread_count() = count;
}

int thread_count() { return chosen_thread_count(); }

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  static std::atomic_flag busy;
  // Never destroyed, because a static object's destructor may still compute.
  static auto* const workers = new std::unique_ptr<Workers>;

  const int helpers = thread_count() - 1;
  if (count <= 1 || helpers == 0 || busy.test_and_set()) {
    for (std::int64_t index = 0; index < count; ++index) task(index);
    return;
  }
  const std::unique_ptr<std::atomic_flag, void (*)(std::atomic_flag*)> release(
      &busy, [](std::atomic_flag* flag) { flag->clear(); });
  // Destroying them would wait for those threads.
  if (*workers && (*workers)->are_inherited()) std::ignore = workers->release();
  if (!*workers || (*workers)->count() != helpers) *workers = std::make_unique<Workers>(helpers);
  (*workers)->run(count, task);
}

void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task) {
  constexpr std::int64_t ranges_per_thread = 8;
  if (count == 0) return;
  const std::int64_t step = round_up(ceil_div(count, ranges_per_thread * thread_count()), grain);
  parallel_for(ceil_div(count, step), [&](std::int64_t range) {
    task(range * step, std::min(count, (range + 1) * step));
  });
}

void parallel_copy(std::byte* target, const std::byte* source, std::size_t bytes) {
  constexpr std::int64_t grain = 256 << 10;
  parallel_ranges(static_cast<std::int64_t>(bytes), grain, [&](std::int64_t from, std::int64_t to) {
    std::memcpy(target + from, source + from, to - from);
  });
}

}  // namespace shoal
