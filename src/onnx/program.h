#pragma once

// A graph made ready to trace: names are slots, attributes are parsed and constants are folded.

#include <string>
#include <vector>

#include "onnx/import/node.h"

namespace shoal::onnx {

class ShapeMemo;

struct Step {
  std::string label;  ///< names the node in errors
  Kernel kernel;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  /// Whether its first input is stored in any case, and so is a free place to cut the work.
  bool stores_input = false;
  /// Whether its kernel is given f16 arrays as they are, rather than widened to f32.
  bool takes_f16 = false;
  /// Whether it may draw from the random stream, and so must keep its order among those that do.
  bool draws = false;
  bool reads_only_shape = false;
  /// Whether it takes a GPU far longer than it takes to trace, and so should start early.
  bool is_recurrent = false;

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

  /// Records the graph's work in array functions.
  [[nodiscard]] Outputs trace(const Values& inputs) const;
  /// Within a trace, `reads` is told for each step whether it read a value, which prevents replay.
  [[nodiscard]] Outputs trace(const Values& inputs, ShapeMemo& memo,
                              std::vector<bool>* reads = nullptr) const;

  /// Has an entry for every slot.
  [[nodiscard]] const Values& constants() const { return constants_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const std::vector<Slot>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Slot>& outputs() const { return outputs_; }

 private:
  Values constants_;
  std::vector<Step> steps_;
  /// For each step, the values that nothing reads after it.
  std::vector<std::vector<Slot>> finished_;
  std::vector<Slot> inputs_;
  std::vector<Slot> outputs_;
};

}  // namespace shoal::onnx
