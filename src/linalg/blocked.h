#pragma once

// Factors of any size. Each halves its matrix until the parts are panels, which have kernels, and
// so does most of its work in matmuls. They check nothing, and have no gradients.

#include "linalg/matrices.h"

namespace shoal::linalg {

enum class Triangle : std::uint8_t { lower, unit_lower, upper, unit_upper };

/// `b` has the whole batch.
Array substitute(const Array& a, const Array& b, Triangle triangle);

Array factor_cholesky(const Array& x);

struct PackedLu {
  /// L below the diagonal, and U.
  Array factors;
  /// For each of their rows, the i32 row of the matrix that it came from.
  Array order;
};
PackedLu factor_lu(const Array& x);

/// The rows of each matrix, in its own `order`.
Array reordered(const Array& x, const Array& order);

struct PackedQr {
  /// The reflections' vectors below the diagonal, and R.
  Array factors;
  /// Their factors, which LAPACK calls tau.
  Array scales;

  /// Q x, or its adjoint times x, for the square Q.
  [[nodiscard]] Array apply(const Array& x, bool inverse) const;
};
PackedQr factor_qr(const Array& x);

/// R alone, with rows of any sign. A tall matrix is factored in parts, side by side.
Array triangular_factor(const Array& x);

}  // namespace shoal::linalg
