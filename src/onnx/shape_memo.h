#pragma once

// Exporters spell out the same arithmetic on shapes in every layer: over half of a speech model's
// nodes. Within one trace, each distinct step of that kind is run once.

#include <string>
#include <unordered_map>

#include "onnx/import/node.h"

namespace shoal::onnx {

struct NodeProto;

/// Text that is equal for nodes that compute the same function; empty if exporters do not use the
/// operator on shapes.
std::string memo_signature(const NodeProto& node);

class ShapeMemo {
 public:
  /// What `run` gives for `inputs`, or gave for equal ones under this signature.
  template <class Run>
  Value find_or_run(const std::string& signature, const Inputs& inputs, const Run& run) {
    if (!make_key(signature, inputs)) return run();
    if (const auto known = results_.find(key_); known != results_.end()) return known->second;
    Value result = run();
    keep(inputs, result);
    return result;
  }

 private:
  /// False unless all that the step reads is constant.
  bool make_key(const std::string& signature, const Inputs& inputs);
  void keep(const Inputs& inputs, const Value& result);

  std::string key_;
  std::unordered_map<std::string, Value> results_;
  /// Keys name these by address, which must not be used again.
  Values held_;
};

}  // namespace shoal::onnx
