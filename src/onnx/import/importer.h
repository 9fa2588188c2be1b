#pragma once

#include <string_view>
#include <vector>

#include "onnx/import/weights.h"
#include "onnx/program.h"
#include "onnx/proto/proto.h"

namespace shoal::onnx {

/// A value of an enclosing graph.
struct Capture {
  std::string_view name;
  Value constant;  ///< empty unless it is known at load
};

/// A graph whose steps can still be rewritten.
struct Draft {
  Values constants;  ///< has an entry for every slot
  std::vector<Step> steps;
  std::vector<const NodeProto*> nodes;  ///< where each step came from
  std::vector<Slot> outputs;
  /// The DequantizeLinear steps that ran at load, and their nodes, by their results.
  std::map<Slot, std::pair<Step, const NodeProto*>> dequantized;
};

/// Turns the graphs of one model into programs.
class Importer {
 public:
  Importer(std::int64_t opset, WeightReader& weights) : opset_(opset), weights_(weights) {}

  [[nodiscard]] std::int64_t opset() const { return opset_; }
  [[nodiscard]] WeightReader& weights() const { return weights_; }

  /// The program's inputs are `runtime_inputs(graph)`, then `captures`.
  Program import(const GraphProto& graph, const std::vector<Capture>& captures = {});

 private:
  void add_step(const NodeProto& proto, Step step, Draft& draft);

  std::int64_t opset_;
  WeightReader& weights_;
};

/// The declared inputs that have no initialiser.
std::vector<const ValueInfoProto*> runtime_inputs(const GraphProto& graph);

/// Throws `Unsupported` with every operator of `graph` and its subgraphs that is not in the table,
/// or whose opset gives it an older form than the table's.
void require_operators(const GraphProto& graph, std::int64_t opset);

}  // namespace shoal::onnx
