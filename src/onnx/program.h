#pragma once

// A graph made ready to trace: names are slots, attributes are parsed and constants are folded.

#include <string>
#include <vector>

#include "onnx/import/node.h"

namespace shoal::onnx {

struct Step {
  std::string label;  ///< names the node in errors
  Kernel kernel;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  /// Whether its first input is stored in any case, and so is a free place to cut the work.
  bool stores_input = false;
  /// Whether its kernel is given f16 arrays as they are, rather than widened to f32.
  bool takes_f16 = false;

  /// Empty unless a `ShapeMemo` may stand in for the kernel.
  std::string signature = {};

  /// Fills this step's output slots.
  void run(Values& values) const;
};

class Program {
 public:
  /// `steps` are in an order that can run. Those that no output needs are dropped.
  Program(Values constants, std::vector<Step> steps, std::vector<Slot> inputs,
          std::vector<Slot> outputs);

  /// Records the graph's work in array functions. With `overlap`, the work is started in parts, so
  /// that the device is busy while the rest is recorded. Such a trace cannot be replayed.
  [[nodiscard]] Outputs trace(const Values& inputs, bool overlap = false) const;

 private:
  struct Planned {
    Step step;
    std::vector<Slot> finished;  ///< values that nothing reads after this step
  };

  Values constants_;
  std::vector<Planned> steps_;
  std::vector<Slot> inputs_;
  std::vector<Slot> outputs_;
};

}  // namespace shoal::onnx
