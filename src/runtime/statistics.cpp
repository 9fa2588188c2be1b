#include "runtime/statistics.h"

#include <chrono>
#include <mutex>
#include <utility>

#include "base/fork.h"
#include "runtime/backend.h"

namespace shoal {
namespace {

struct Profile {
  ForkAware<std::mutex> mutex;
  double start_us = 0;
  std::vector<KernelTime> rows;
};

Profile& profile() {
  static auto* const instance = new Profile;  // a GPU may add a row at exit
  return *instance;
}

}  // namespace

void add_to_profile(KernelTime row) {
  const std::scoped_lock lock(profile().mutex);
  row.start_us -= profile().start_us;
  profile().rows.push_back(std::move(row));
}

std::vector<KernelTime> take_profile() {
  const std::scoped_lock lock(profile().mutex);
  profile().start_us = now_us();
  return std::exchange(profile().rows, {});
}

Statistics& statistics() {
  static Statistics instance;
  return instance;
}

double now_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

Counters counters() {
  const Statistics& totals = statistics();
  return {totals.compiles, totals.launches, totals.readbacks, totals.cpu_fallbacks};
}

void Backend::run_timed(KernelTime row, const std::function<void()>& run) {
  const double start = now_us();
  run();
  synchronize();
  row.start_us = start;
  row.duration_us = now_us() - start;
  add_to_profile(std::move(row));
}

}  // namespace shoal
