#include "core/statistics.h"

#include <chrono>

#include "core/backend.h"

namespace shoal {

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
  row.start_us = start - statistics().profile_start_us;
  row.duration_us = now_us() - start;
  statistics().profile.push_back(std::move(row));
}

}  // namespace shoal
