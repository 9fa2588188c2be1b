#pragma once

// Tracing a function into a plan, and running that plan again on other inputs.

#include <shoal/transforms.h>

#include <optional>

#include "graph/plan.h"

namespace shoal {

struct Replay {
  Plan plan;
  std::uint32_t draws = 0;

  /// `inputs` have the layouts that were traced. The random stream advances as it did then.
  std::vector<Array> operator()(Storages inputs) const;
};

struct Traced {
  std::vector<Array> results;
  /// Missing if the function read a value that depends on its inputs.
  std::optional<Replay> replay;
};

/// Traces `function`, and starts its work on the current device. Results keep the layouts that
/// their kernels gave them.
Traced trace_and_run(const ArrayFunction& function, std::vector<Tensor> inputs, bool sizes_vary);

/// How many functions this thread has traced.
std::int64_t trace_count();

/// The same values, as a function's caller reads them.
Array row_major(const Array& x);

/// Whether this thread may replay a plan on `inputs`, rather than record the work into an outer
/// trace or onto a tape.
bool may_replay(const std::vector<Array>& inputs);

}  // namespace shoal
