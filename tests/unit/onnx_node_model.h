#pragma once

// Models of one node, whose inputs are initialisers.

#include "onnx_bytes.h"
#include "onnx_mutator.h"

namespace shoal::test::node_model {

struct Tensor {
  int type = 0;  ///< 0 for an omitted input
  Shape shape = {};
  std::vector<double> values = {};
};

inline Tensor f32(const Shape& shape, const std::vector<double>& values = {0.5, 1, 2}) {
  return {1, shape, values};
}
inline Tensor u8(const Shape& shape) { return {2, shape, {1, 200, 7}}; }
inline Tensor i32(const Shape& shape, const std::vector<double>& values) {
  return {6, shape, values};
}
inline Tensor i64(const Shape& shape, const std::vector<double>& values) {
  return {7, shape, values};
}
inline Tensor list(const std::vector<double>& values) { return i64({std::ssize(values)}, values); }
inline Tensor count(double value) { return i64({}, {value}); }

inline std::string attribute(const std::string& name, int type, const std::string& value) {
  return text(5, text(1, name) + value + varint(20, type));
}
inline std::string integer(const std::string& name, int value) {
  return attribute(name, 2, varint(3, value));
}
inline std::string word(const std::string& name, const std::string& value) {
  return attribute(name, 3, text(4, value));
}
inline std::string integers(const std::string& name, const Shape& values) {
  std::string bytes;
  for (const std::int64_t value : values) bytes += varint(8, value);
  return attribute(name, 7, bytes);
}

/// A graph that hands on some of its inputs.
inline std::string relay(const std::string& name, const std::string& inputs,
                         const std::string& outputs) {
  std::string graph;
  for (const char port : inputs) graph += text(11, text(1, {port}));
  for (const char port : outputs) graph += text(12, text(1, {port}));
  return attribute(name, 5, text(6, graph));
}

/// The inputs are named a, b and so on. An operator that starts with a dot is Microsoft's.
inline std::string model(const std::string& op, const std::vector<Tensor>& inputs,
                         const std::string& attributes = "", int outputs = 1) {
  std::string node = op[0] == '.' ? text(4, op.substr(1)) + text(7, "com.microsoft") : text(4, op);
  std::string graph;
  std::string name = "a";
  for (const Tensor& input : inputs) {
    node += text(1, input.type == 0 ? "" : name);
    if (input.type != 0)
      graph += text(5, tensor_bytes(name, input.type, input.shape, input.values));
    ++name[0];
  }
  for (name = "A"; outputs-- > 0; ++name[0]) {
    node += text(2, name);
    graph += text(12, text(1, name));
  }
  return text(7, text(1, node + attributes) + graph) + text(8, varint(2, 23));
}

}  // namespace shoal::test::node_model
