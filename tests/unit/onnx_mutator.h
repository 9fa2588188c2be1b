#pragma once

// Damage to an ONNX model that leaves it a valid protocol buffer, and so reaches the operators.

#include <string>
#include <vector>

#include "fuzz.h"

namespace shoal::test {

/// A tensor, of the element type with that code, whose values repeat `values`.
std::string tensor_bytes(const std::string& name, int type, const std::vector<std::int64_t>& shape,
                         const std::vector<double>& values);

/// Changes a few attributes, tensors or connections. An attribute may come from `relative`.
std::string mutated_model(const std::string& model, const std::string& relative, Random& random);

/// The model with its first inputs given as initialisers.
std::string with_initializers(const std::string& model, const std::vector<std::string>& tensors);

/// The operator of the model's first node.
std::string first_operator(const std::string& model);

/// Loads a model and reads all of its outputs. Each initialiser whose bit is set in `as_inputs`
/// becomes an input, since operators treat constants differently.
void run_model(const std::string& model, std::uint64_t as_inputs);

}  // namespace shoal::test
