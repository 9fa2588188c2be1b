#include "runtime/parallel.h"

#include <shoal/device.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/fork.h"
#include "base/shape.h"
#include "platform/memory.h"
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

template <class Work>
std::exception_ptr error_of(const Work& work) {
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

/// What a thread is as the caller of jobs.
struct Caller {
  /// It keeps its place, and so its helpers and their caches.
  int place = 0;
  /// Whether it is running the other half of a pair.
  bool is_aside = false;
  bool is_helper = false;
};

Caller& this_caller() {
  thread_local Caller caller;
  return caller;
}

/// One call of `parallel_for`. Threads take its tasks from one counter.
struct alignas(64) Job {
  const Task* task = nullptr;
  std::int64_t count = 0;
  std::atomic<std::int64_t> unclaimed = 0;
  std::atomic<std::int64_t> unfinished = 0;
  std::atomic<double> started_us = 0;
  std::atomic<bool> has_caller = false;
  std::atomic<bool> is_aside = false;
  std::atomic_flag has_failed;
  std::exception_ptr error;

  void work() {
    for (std::int64_t left = unclaimed; left > 0;) {
      if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
      const std::exception_ptr thrown = error_of([&] { (*task)(count - left); });
      if (thrown && !has_failed.test_and_set()) error = thrown;
      --unfinished;
      left = unclaimed;
    }
  }

  /// Frees the job for another caller, and rethrows its first exception.
  void close() {
    const std::exception_ptr first = std::exchange(error, nullptr);
    if (first) has_failed.clear();
    has_caller.store(false, std::memory_order_release);
    if (first) std::rethrow_exception(first);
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
    int& place = this_caller().place;
    for (int tries = 1; jobs_.at(place).has_caller.exchange(true); ++tries) {
      if (tries == most_jobs) return false;
      place = (place + 1) % most_jobs;
    }
    if ((in_use_ >> place & 1U) == 0) in_use_ |= 1U << place;

    Job& job = jobs_.at(place);
    job.started_us.store(now_us(), std::memory_order_relaxed);
    job.is_aside.store(this_caller().is_aside, std::memory_order_relaxed);
    offer(job, count, task);
    take_part(job);
    for (int attempt = 0; job.unfinished > 0; ++attempt) relax(attempt);
    job.close();
    return true;
  }

  /// Returns false, having done nothing, if there are too many pairs already.
  bool run_pair(int helpers, const std::function<void()>& own, const std::function<void()>& other) {
    if (helpers != helpers_) replace_threads(helpers);
    const auto half =
        std::ranges::find_if(halves_, [](Job& job) { return !job.has_caller.exchange(true); });
    if (half == halves_.end()) return false;
    const Task task = [&](std::int64_t) { run_aside(other); };
    offer(*half, 1, task);
    const std::exception_ptr error = error_of(own);
    take_part(*half);
    for (int attempt = 0; half->unfinished > 0; ++attempt) {
      if (Job* const job = find_job_aside()) {
        take_part(*job);
        attempt = 0;
      }
      relax(attempt);
    }
    half->close();
    if (error) std::rethrow_exception(error);
    return true;
  }

 private:
  static constexpr int most_jobs = 32;

  void offer(Job& job, std::int64_t count, const Task& task) {
    job.task = &task;
    job.count = count;
    job.unfinished = count;
    job.unclaimed = count;
    if (sleepers_ > 0) wake_all();
  }

  static void take_part(Job& job) {
    in_task() = true;
    job.work();
    in_task() = false;
  }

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

  /// The job that a thread watches. They spread evenly, so that few contend for each.
  Job& home_of(int index) {
    std::uint32_t places = in_use_;
    if (places == 0) return jobs_[0];
    for (int skipped = index % std::popcount(places); skipped > 0; --skipped) places &= places - 1;
    return jobs_.at(std::countr_zero(places));
  }

  /// Makes this thread a caller until `work` is over.
  void run_aside(const std::function<void()>& work) {
    Caller& caller = this_caller();
    const bool is_lent = caller.is_helper && !caller.is_aside;
    const bool was_aside = std::exchange(caller.is_aside, true);
    lent_ += is_lent ? 1 : 0;
    in_task() = false;
    const std::exception_ptr error = error_of(work);
    in_task() = true;
    caller.is_aside = was_aside;
    if (is_lent) {
      free_place(caller.place);
      --lent_;
    }
    if (error) std::rethrow_exception(error);
  }

  /// Returns false if the place has a caller.
  bool free_place(int place) {
    in_use_ &= ~(1U << place);
    if (!jobs_.at(place).has_caller) return true;
    in_use_ |= 1U << place;
    return false;
  }

  /// Any job with a task to spare. It also frees the places whose callers have gone.
  Job* find_job() {
    constexpr double gone_us = 1000;
    for (Job& half : halves_) {
      if (half.unclaimed > 0) return &half;
    }
    for (std::uint32_t places = in_use_; places != 0; places &= places - 1) {
      const int place = std::countr_zero(places);
      Job& job = jobs_.at(place);
      if (job.unclaimed > 0) return &job;
      if (job.has_caller || now_us() < job.started_us + gone_us) continue;
      if (!free_place(place)) return &job;
    }
    return nullptr;
  }

  /// A job of the other half of a pair. An unrelated one might hold the pair's caller for long.
  Job* find_job_aside() {
    for (std::uint32_t places = in_use_; places != 0; places &= places - 1) {
      Job& job = jobs_.at(std::countr_zero(places));
      if (job.unclaimed > 0 && job.is_aside.load(std::memory_order_relaxed)) return &job;
    }
    return nullptr;
  }

  /// Waits awake for a job. A model's kernels follow each other within microseconds, and waking a
  /// thread takes tens.
  Job* watch(int index) {
    constexpr double stay_awake_us = 300;
    constexpr int looks_at_home = 16;
    const double deadline = now_us() + stay_awake_us;
    for (int attempt = 1; now_us() < deadline; ++attempt) {
      if (Job& home = home_of(index); home.unclaimed > 0) return &home;
      if (Job* const other = attempt % looks_at_home == 0 ? find_job() : nullptr) return other;
      relax(attempt);
    }
    return nullptr;
  }

  void serve(int index, int generation) {
    in_task() = true;
    this_caller().is_helper = true;
    while (generation == generation_) {
      // Each caller after the first needs a core that one of these threads would have, unless it
      // is one of them.
      if (index + std::popcount(in_use_.load()) > helpers_ + lent_) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        find_job();
      } else if (Job* const job = watch(index)) {
        job->work();
      } else {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, [&] { return find_job() != nullptr || generation != generation_; });
        --sleepers_;
      }
    }
  }

  std::array<Job, most_jobs> jobs_;
  /// The other half of each pair.
  std::array<Job, 4> halves_;
  /// How many of the threads are running one.
  std::atomic<int> lent_ = 0;
  /// A bit for each place that has had a caller lately. It seldom changes, and so is cheap to
  /// watch.
  std::atomic<std::uint32_t> in_use_ = 0;
  std::atomic<int> sleepers_ = 0;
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

void side_by_side(const std::function<void()>& own, const std::function<void()>& other) {
  const int helpers = thread_count() - 1;
  if (helpers > 0 && !in_task() && workers().run_pair(helpers, own, other)) return;
  own();
  other();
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

void parallel_copy(std::byte* target, const std::byte* source, std::size_t bytes,
                   std::size_t whole_bytes) {
  constexpr std::int64_t grain = 256 << 10;
  constexpr std::size_t cached_bytes = std::size_t{32} << 20U;
  const bool is_large = std::max(bytes, whole_bytes) > cached_bytes;
  parallel_ranges(static_cast<std::int64_t>(bytes), grain, [&](std::int64_t from, std::int64_t to) {
    if (is_large) return copy_past_cache(target + from, source + from, to - from);
    std::memcpy(target + from, source + from, to - from);
  });
}

}  // namespace shoal
