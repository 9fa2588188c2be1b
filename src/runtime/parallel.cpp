#include "runtime/parallel.h"

#include <shoal/device.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/fork.h"
#include "base/shape.h"
#include "platform/os.h"
#include "runtime/statistics.h"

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

/// Whether this thread is inside a task.
bool& in_task() {
  thread_local bool is = false;
  return is;
}

using Task = std::function<void(std::int64_t)>;

/// One call of `parallel_for`. Threads take its tasks from one counter.
struct alignas(64) Job {
  const Task* task = nullptr;
  std::int64_t count = 0;
  std::atomic<std::int64_t> unclaimed = 0;
  std::atomic<std::int64_t> unfinished = 0;
  std::atomic_flag has_failed;
  std::exception_ptr error;

  void work() {
    for (std::int64_t left = unclaimed; left > 0;) {
      if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
      try {
        (*task)(count - left);
      } catch (...) {
        if (!has_failed.test_and_set()) error = std::current_exception();
      }
      --unfinished;
      left = unclaimed;
    }
  }
};

/// Threads that serve several jobs at once. A job's caller takes part, and waits for tasks rather
/// than for threads, so one that is busy elsewhere or has not woken yet delays nobody.
class Workers {
 public:
  /// Whether the threads stayed behind in a parent process.
  [[nodiscard]] bool are_inherited() const { return forks_at_start_ != fork_count(); }

  /// Returns false, having done nothing, if there are too many jobs already.
  bool run(int helpers, std::int64_t count, const Task& task) {
    if (helpers != helpers_) replace_threads(helpers);
    std::uint32_t taken = open_;
    int place = 0;
    do {
      place = std::countr_one(taken);
      if (place == most_jobs) return false;
    } while (!open_.compare_exchange_weak(taken, taken | 1U << place));

    Job& job = jobs_.at(place);
    job.task = &task;
    job.count = count;
    job.unfinished = count;
    job.unclaimed = count;
    if (sleepers_ > 0) wake_all();
    in_task() = true;
    job.work();
    in_task() = false;
    for (int attempt = 0; job.unfinished > 0; ++attempt) relax(attempt);

    const std::exception_ptr error = std::exchange(job.error, nullptr);
    if (error) job.has_failed.clear();
    open_ &= ~(1U << place);
    if (error) std::rethrow_exception(error);
    return true;
  }

 private:
  static constexpr int most_jobs = 32;

  void replace_threads(int helpers) {
    const std::scoped_lock lock(mutex_);
    if (helpers_.exchange(helpers) == helpers) return;
    const int generation = ++generation_;
    wake_.notify_all();
    for (int index = 0; index < helpers; ++index) {
      std::thread([=, this] { serve(index, generation); }).detach();
    }
  }

  void wake_all() {
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  /// A job with a task to spare. Threads start from different ones, and so spread over them.
  Job* find_job(int index) {
    const std::uint32_t open = open_;
    const int span = std::bit_width(open);
    for (int step = 0; step < span; ++step) {
      Job& job = jobs_.at((index + step) % span);
      if (job.unclaimed > 0) return &job;
    }
    return nullptr;
  }

  void serve(int index, int generation) {
    // A model's kernels follow each other within microseconds, and waking a thread takes tens.
    constexpr double stay_awake_us = 300;
    const auto wanted = [&] { return find_job(index) != nullptr || generation != generation_; };
    in_task() = true;
    while (generation == generation_) {
      while (Job* const job = find_job(index)) job->work();
      const double deadline = now_us() + stay_awake_us;
      bool is_wanted = false;
      for (int attempt = 0; !(is_wanted = wanted()) && now_us() < deadline; ++attempt)
        relax(attempt);
      if (is_wanted) continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, wanted);
      --sleepers_;
    }
  }

  std::array<Job, most_jobs> jobs_;
  /// A bit for each job that has a caller.
  std::atomic<std::uint32_t> open_ = 0;
  alignas(64) std::atomic<int> sleepers_ = 0;
  std::atomic<int> helpers_ = 0;
  /// Rises when the number of threads changes, which ends the old ones.
  std::atomic<int> generation_ = 0;
  int forks_at_start_ = fork_count();
  std::mutex mutex_;
  std::condition_variable wake_;
};

/// Never destroyed, because a static object's destructor may still compute.
Workers& workers() {
  static std::atomic<Workers*> current = new Workers;
  Workers* known = current;
  if (!known->are_inherited()) return *known;
  auto fresh = std::make_unique<Workers>();
  return current.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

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
  const int helpers = thread_count() - 1;
  if (count > 1 && helpers > 0 && !in_task() && workers().run(helpers, count, task)) return;
  for (std::int64_t index = 0; index < count; ++index) task(index);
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
