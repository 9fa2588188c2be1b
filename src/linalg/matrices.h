#pragma once

// Small steps on batches of matrices, which the functions of <shoal/linalg.h> share.

#include <shoal/linalg.h>

#include "ops/autodiff/custom.h"
#include "ops/common.h"

namespace shoal::linalg {

/// The type that `arrays` are factored in: a float of 32 or 64 bits, or a complex one.
DType working_type(std::initializer_list<Array> arrays);
double epsilon_of(DType dtype);

/// `x` in its working type. These throw in the name of `function` unless it is such a matrix.
Array as_matrix(std::string_view function, const Array& x);
Array as_square(std::string_view function, const Array& x);

/// The operands of a solver, as matrices of one type.
struct System {
  System(std::string_view function, const Array& matrix, const Array& sides);
  /// `x` without its last axis if the right-hand side was a vector.
  [[nodiscard]] Array shaped(const Array& x) const { return is_vector ? squeeze(x, {-1}) : x; }

  bool is_vector;
  Array a;
  Array b;
};

/// Whether `x` can be computed without harm: not in `vmap`, nor from a compiled function's inputs.
inline bool is_readable(const Array& x) { return !Node::of(x).traced; }

inline Shape batch_shape(const Array& x) { return shape_before(x, x.ndim() - 2); }
inline Shape with_batch_of(const Array& x, const Shape& tail) {
  return joined(batch_shape(x), tail);
}

inline Array rows(const Array& x, std::int64_t first, std::optional<std::int64_t> end = {}) {
  return slice(x, -2, first, end);
}
inline Array columns(const Array& x, std::int64_t first, std::optional<std::int64_t> end = {}) {
  return slice(x, -1, first, end);
}
inline Array above(const Array& top, const Array& bottom) { return concatenate({top, bottom}, -2); }
inline Array beside(const Array& left, const Array& right) {
  return concatenate({left, right}, -1);
}
inline Array as_row(const Array& x) { return expand_dims(x, {-2}); }
inline Array as_column(const Array& x) { return expand_dims(x, {-1}); }
inline Array diagonal_of(const Array& x) { return diagonal(x, -2, -1); }
inline Array adjoint(const Array& x) { return conj(swapaxes(x, -1, -2)); }

/// For each element of a matrix like `x`, how far it lies above the diagonal.
Array heights(const Array& x);
/// The part below the diagonal, with ones on it.
Array unit_tril(const Array& x);
Array identity_like(const Array& x);
Array diagonal_matrix(const Array& vectors);
Array squared_magnitude(const Array& x);

/// The same values, with `rule` as their gradient by `arguments`.
template <class Rule>
Array differentiated(const Array& x, std::initializer_list<Array> arguments, const Rule& rule) {
  if (!Tape::watches(x)) return x;
  return with_gradient(Node::make(primitive::Reshape{}, x.dtype(), x.shape(), {x}), arguments,
                       rule);
}

/// The gradient of a basis's first `count` columns, given that of all. The later ones only complete
/// the basis, and so turn no more than they must.
Array gradient_of_leading(const Array& basis, const Array& gradient, std::int64_t count);

}  // namespace shoal::linalg
