#pragma once

// Turns primitives into views and launches, and chooses each result's order in memory.

#include <optional>
#include <string>
#include <vector>

#include "graph/node.h"
#include "graph/plan.h"

namespace shoal {

/// `value` with its axes permuted by `order` and dense, copied if it does not already lie so.
Value dense_in_order(Plan& plan, const Value& value, const AxisOrder& order);

/// A launch that still lacks its expression.
struct OpenLaunch {
  std::string name;
  Launch::Work work;
  std::vector<Value> inputs;
  /// The order in memory of the result's axes.
  AxisOrder order;
};

OpenLaunch lower_product(Plan& plan, const Node& node, const std::vector<Value>& inputs);

/// How `node` sees the memory of its input `x`, if it needs no launch.
std::optional<Layout> view_of(const Node& node, const Layout& x);

/// Any node but a leaf, a product or an elementwise function. Its kernel writes `stored`.
Value lower(Plan& plan, const Node& node, const std::vector<Value>& inputs, DType stored);

/// The same for a node with several outputs.
std::vector<Value> lower_several(Plan& plan, const Node& node, const std::vector<Value>& inputs);

/// [batch, spatial..., channel], for an image of `rank` axes.
AxisOrder channels_last(int rank);

/// The path of a plain window. A 1-D window has nothing to do along y.
Pass window_pass(const Window& window, const Shape& kernel, const Shape& output);

}  // namespace shoal
