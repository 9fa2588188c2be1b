#pragma once

// Where to cut a program that reads values, so that its segments can be replayed.

#include <vector>

#include "onnx/program.h"

namespace shoal::onnx {

struct Cut {
  /// Positions among the program's steps, rising.
  std::vector<int> steps;
  /// Whether the host goes on to more work, without waiting for these steps.
  bool runs_ahead = false;
};

/// Every step once, in an order that can run and that draws the same random values. `reads` marks
/// the steps that read a value, and `is_fixed` the inputs whose shape never changes. With
/// `overlaps`, the work between reads is cut too, so that a GPU can start on it early.
std::vector<Cut> find_cuts(const Program& program, const std::vector<bool>& reads,
                           const std::vector<bool>& is_fixed, bool overlaps);

}  // namespace shoal::onnx
