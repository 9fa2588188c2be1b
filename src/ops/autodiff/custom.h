#pragma once

// Gradients of composed functions, where those of their parts would be wrong or NaN: at a kink in a
// part, at a tie, or where a part overflows.

#include <cstdint>
#include <functional>

#include "graph/tape.h"

namespace shoal {

/// `result`, which has just been composed from `arguments`, with `rule` as its gradient.
template <class Rule>
Array with_gradient(Array result, std::initializer_list<Array> arguments, const Rule& rule) {
  if (Tape::current() != nullptr) Tape::customize(result, {arguments, rule});
  return result;
}

/// The same for an elementwise function of a real `x`, whose derivative is `slope(x)`.
Array with_slope(Array result, const Array& x, const std::function<Array(const Array&)>& slope);

/// The `p`th root that ends a norm. At 0 it has no slope, rather than an infinite one.
Array norm_root(const Array& total, double p = 2);

/// Which argument takes the whole gradient where they are equal, rather than half.
enum class Tie : std::uint8_t { first, second };

/// These also take a bound `b` that lies past the range of integers `a`, and so changes none.
Array maximum(const Array& a, const Array& b, Tie tie);
Array minimum(const Array& a, const Array& b, Tie tie);
Array clip(const Array& x, const Array& low, const Array& high, Tie tie);

/// For the `result` of a scatter's maximum or minimum: `x` and the updates that tie share evenly.
Array with_shared_ties(Array result, const Array& x, const Array& indices, const Array& updates,
                       int axis);

}  // namespace shoal
