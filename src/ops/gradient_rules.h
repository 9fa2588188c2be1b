#pragma once

// What each primitive passes back to its inputs, written in array functions.

#include <optional>
#include <vector>

#include "graph/node.h"
#include "ops/scatter.h"

namespace shoal {

/// One recorded node, and the gradient with respect to its result.
struct Backward {
  const std::vector<Array>& inputs;
  const Array& result;
  Array cotangent;
  /// Which inputs need a gradient.
  std::vector<bool> wanted;
};

/// An entry for each input, at least for the wanted ones. It may be larger than its input by
/// broadcasting, and is then summed.
using Gradients = std::vector<std::optional<Array>>;

Gradients gradients_of(const Backward& step);

Gradients elementwise_gradients(Op op, const Backward& step);
Gradients conv_gradients(const primitive::Conv& conv, const Backward& step);
Array pool_gradient(const primitive::Pool& pool, const Backward& step);

/// `x`, cut or padded with zeros at the end of an axis.
Array with_length(const Array& x, int axis, std::int64_t length);

}  // namespace shoal
