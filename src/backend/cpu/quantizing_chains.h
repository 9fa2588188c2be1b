#pragma once

// Finds the steps of an expression that quantise or dequantise, so that they take one pass over a
// block. Taken one by one, they would cost a good part of an 8-bit product's time.

#include <array>
#include <optional>
#include <vector>

#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {

struct Chain {
  Function function;
  std::array<int, 3> arguments;
  /// The steps before its last.
  std::vector<int> inner_steps;
};

/// The chain that ends at step `last`. `uses` counts each step's readers.
std::optional<Chain> quantizing_chain(const Expression& expression, const std::vector<int>& uses,
                                      int last);

}  // namespace shoal::cpu
