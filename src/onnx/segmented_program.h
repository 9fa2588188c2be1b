#pragma once

#include <deque>

#include "onnx/segment.h"

namespace shoal::onnx {

/// A program that reads values, such as a speech model's durations, and so has no plan as a whole.
/// It runs as segments, each of which is replayed whenever its own inputs are as before.
class SegmentedProgram {
 public:
  /// See `find_cuts`. It runs on any device, but is best on the kind that it was cut for.
  SegmentedProgram(const Program& program, const std::vector<bool>& reads,
                   const std::vector<bool>& is_fixed, bool for_gpu);

  /// Starts the work on the current device.
  [[nodiscard]] Outputs run(const Values& inputs) const;

 private:
  /// A segment's place in the whole program, whose slots these are.
  struct Links {
    std::vector<Slot> inputs;
    std::vector<Slot> outputs;
    std::vector<Slot> finished;  ///< values that no later segment reads
    bool runs_ahead = false;
  };

  const Program& program_;
  std::vector<Links> links_;
  std::deque<Segment> segments_;
};

}  // namespace shoal::onnx
