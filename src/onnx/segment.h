#pragma once

#include <string>

#include "graph/plan_cache.h"
#include "graph/replay.h"
#include "onnx/program.h"

namespace shoal::onnx {

/// A program that is compiled for each set of inputs. Unlike a `CompiledFunction`, it leaves
/// constants as they are, both in and out, and has a plan for each of their values.
class Segment {
 public:
  Segment(Program program, std::size_t most_plans)
      : program_(std::move(program)), plans_(most_plans) {}

  /// Starts the work on the current device.
  Outputs run(Values inputs, ShapeMemo& memo) const;

 private:
  struct Entry {
    Replay replay;
    /// With a placeholder for each array that the plan computes.
    Outputs outputs;
    /// The key names these by address, which must not be used again.
    std::vector<Array> held;
  };

  Program program_;
  mutable PlanCache<std::string, Entry> plans_;
};

}  // namespace shoal::onnx
