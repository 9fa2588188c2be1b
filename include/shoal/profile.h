#pragma once

#include <cstdint>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

/// Totals since the program started.
struct Counters {
  std::int64_t compiles = 0;       ///< GPU pipelines
  std::int64_t launches = 0;       ///< kernels run, on any device
  std::int64_t readbacks = 0;      ///< copies from a GPU to the host
  std::int64_t cpu_fallbacks = 0;  ///< kernels that the chosen GPU could not run
};

Counters counters();

struct KernelTime {
  std::string name;    ///< such as "conv+add+maximum"
  std::string detail;  ///< the shapes
  std::string device;  ///< "cpu" or "gpu:N"
  double start_us = 0;
  double duration_us = 0;  ///< by the GPU's own clock where it has one
};

/// Times every kernel, on all threads, until `stop_profile`.
void start_profile();
std::vector<KernelTime> stop_profile();

}  // namespace shoal
#pragma GCC visibility pop
