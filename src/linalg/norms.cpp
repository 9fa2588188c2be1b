// Norms and the cross product.

#include <cmath>

#include "linalg/matrices.h"

namespace shoal::linalg {
namespace {

/// The largest of sizes, which is 0 if there are none.
Array largest_of(const Array& sizes, const std::optional<Axes>& axes, bool keepdims) {
  return sizes.size() == 0 ? sum(sizes, axes, keepdims) : max(sizes, axes, keepdims);
}

Array norm_along(const Array& x, double order, const std::optional<Axes>& axes, bool keepdims) {
  if (order == 2) return norm_root(sum(squared_magnitude(x), axes, keepdims));
  const Array sizes = abs(x);
  if (order == 0) return sum(astype(not_equal(x, 0), sizes.dtype()), axes, keepdims);
  if (order == 1) return sum(sizes, axes, keepdims);
  if (std::isinf(order))
    return order > 0 ? largest_of(sizes, axes, keepdims) : min(sizes, axes, keepdims);
  return norm_root(sum(power(sizes, order), axes, keepdims), order);
}

/// A norm of 16-bit floats is rounded to them only at its end.
Array in_type_of(const Array& x, const Array& norm) {
  return is_16_bit_float(x.dtype()) ? astype(norm, x.dtype()) : norm;
}

}  // namespace

Array vector_norm(const Array& x, double order, const std::optional<Axes>& axes, bool keepdims) {
  if (axes) normalize_axes("vector_norm", *axes, x.ndim());
  return in_type_of(x, norm_along(astype(x, working_type({x})), order, axes, keepdims));
}

Array matrix_norm(const Array& x, std::optional<double> order, bool keepdims) {
  const Array a = as_matrix("matrix_norm", x);
  if (!order) return in_type_of(x, norm_along(a, 2, Axes{-2, -1}, keepdims));
  const double size = std::abs(*order);
  if (size != 1 && size != 2 && !std::isinf(size))
    fail("matrix_norm: there is no norm of order {}", *order);
  const Array terms = size == 2 ? svdvals(a) : sum(abs(a), Axes{size == 1 ? -2 : -1});
  const Array norm = *order > 0 ? largest_of(terms, Axes{-1}, false) : min(terms, Axes{-1});
  return in_type_of(x, keepdims ? expand_dims(norm, {-2, -1}) : norm);
}

Array cross(const Array& a, const Array& b, int axis) {
  // Counted from the end, an axis is the same one for both.
  const int rank = std::max(a.ndim(), b.ndim());
  axis = normalize_axis("cross", axis, rank) - rank;
  if (-axis > std::min(a.ndim(), b.ndim()) || a.shape(axis) != 3 || b.shape(axis) != 3) {
    fail("cross: both arrays need 3 elements along axis {}: {} and {}", axis, to_string(a.shape()),
         to_string(b.shape()));
  }
  const auto turned = [&](const Array& x, int count) {
    return concatenate({slice(x, axis, count, {}), slice(x, axis, 0, count)}, axis);
  };
  return turned(a, 1) * turned(b, 2) - turned(a, 2) * turned(b, 1);
}

}  // namespace shoal::linalg
