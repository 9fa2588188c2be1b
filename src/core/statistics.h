#pragma once

#include <shoal/profile.h>

#include <atomic>

namespace shoal {

/// What `counters` and `stop_profile` report. Rows are added under the evaluation lock.
struct Statistics {
  std::atomic<std::int64_t> compiles = 0;
  std::atomic<std::int64_t> launches = 0;
  std::atomic<std::int64_t> readbacks = 0;
  std::atomic<std::int64_t> cpu_fallbacks = 0;

  bool profiling = false;
  double profile_start_us = 0;
  std::vector<KernelTime> profile;
};

Statistics& statistics();

/// A steady clock.
double now_us();

}  // namespace shoal
