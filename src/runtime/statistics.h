#pragma once

#include <shoal/profile.h>

#include <atomic>

namespace shoal {

/// What `counters` reports.
struct Statistics {
  std::atomic<std::int64_t> compiles = 0;
  std::atomic<std::int64_t> launches = 0;
  std::atomic<std::int64_t> readbacks = 0;
  std::atomic<std::int64_t> cpu_fallbacks = 0;
  /// When a driver last finished opening a GPU, by `now_us`.
  std::atomic<double> gpu_opened_us = 0;
  std::atomic<bool> profiling = false;
};

Statistics& statistics();

/// `row` starts at a time of `now_us`.
void add_to_profile(KernelTime row);
/// The rows that were added since the last call, with their times counted from that call.
std::vector<KernelTime> take_profile();

/// A steady clock.
double now_us();

}  // namespace shoal
