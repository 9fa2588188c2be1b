#pragma once

#include <shoal/nn.h>

#include "suites.h"

namespace shoal::test {

using Differentiable = std::function<Array(const Arrays&)>;

/// The relative L2 distance of two arrays of one size.
double distance(const std::vector<double>& actual, const std::vector<double>& expected);

/// Checks the gradient of a random weighting of `function`'s result, which may be complex. In f64
/// on the CPU it must match finite differences, and in f32 on the current device it must match
/// that.
void expect_gradients(const Differentiable& function, const std::vector<Twin>& inputs,
                      std::source_location place = std::source_location::current());

}  // namespace shoal::test

/// `expression` is in terms of `x[0]`, `x[1]` and so on, which the other arguments give.
#define EXPECT_GRADIENTS(expression, ...) \
  expect_gradients([&](const Arrays& x) -> Array { return expression; }, {__VA_ARGS__})
