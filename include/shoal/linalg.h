#pragma once

// Linear algebra, with the names of the array API standard and NumPy. A matrix is an array's last
// two axes, and the axes before those are a batch. Elements are real or complex; integers and
// 16-bit floats are converted. All functions of floats have gradients. See docs/linalg.md.

#include <shoal/error.h>
#include <shoal/ops.h>

#pragma GCC visibility push(default)
namespace shoal::linalg {

/// A matrix is singular, not positive definite, or not square. Inside `compile` and `vmap`, values
/// cannot be checked, and the first two give NaN or infinities instead.
class LinAlgError : public Error {
 public:
  using Error::Error;
};

// These run on the device.

/// The lower factor of a Hermitian matrix, from its lower triangle; or the upper, from its upper.
Array cholesky(const Array& x, bool upper = false);

/// x = p l u, as `scipy.linalg.lu` gives them.
struct Lu {
  Array p;
  Array l;
  Array u;
};
Lu lu(const Array& x);

struct Qr {
  Array q;
  Array r;
};
/// If `complete`, q is square.
Qr qr(const Array& x, bool complete = false);

/// For these two, `b` is one vector, or matrices whose batch broadcasts against that of `a`.
Array solve(const Array& a, const Array& b);
/// Reads only that triangle of `a`.
Array solve_triangular(const Array& a, const Array& b, bool lower = false,
                       bool unit_diagonal = false);

Array inv(const Array& x);
Array det(const Array& x);

struct Slogdet {
  Array sign;
  Array logabsdet;
};
Slogdet slogdet(const Array& x);

Array matrix_power(const Array& x, std::int64_t exponent);
Array cross(const Array& a, const Array& b, int axis = -1);

/// Without `axes`, of all elements. `order` may be infinite.
Array vector_norm(const Array& x, double order = 2, const std::optional<Axes>& axes = {},
                  bool keepdims = false);
/// Without `order`, the Frobenius norm. Orders 2 and -2 need the singular values.
Array matrix_norm(const Array& x, std::optional<double> order = {}, bool keepdims = false);

struct Lstsq {
  Array solution;
  /// The sum of squares that is left for each column of `b`.
  Array residuals;
  Array rank;
  Array singular_values;
};
/// The least-squares solution of least norm. Singular values up to `rcond` times the largest count
/// as zero. It stays on the device if every matrix has full rank, and waits to learn that.
Lstsq lstsq(const Array& a, const Array& b, std::optional<double> rcond = {});

// These run on the CPU, in double precision. A matrix that is not finite gives NaN.

struct Eig {
  Array eigenvalues;
  /// As columns of length 1.
  Array eigenvectors;
};
/// Of a Hermitian matrix, from its lower triangle. The eigenvalues are real, and rise.
Eig eigh(const Array& x);
Array eigvalsh(const Array& x);
/// The results are complex, and in no order.
Eig eig(const Array& x);
Array eigvals(const Array& x);

/// x = u diag(s) vh, where s falls.
struct Svd {
  Array u;
  Array s;
  Array vh;
};
Svd svd(const Array& x, bool full_matrices = true);
Array svdvals(const Array& x);

/// Singular values up to `rtol` times the largest count as zero. By default it is the type's
/// epsilon times the longer side.
Array pinv(const Array& x, const std::optional<Array>& rtol = {});
Array matrix_rank(const Array& x, const std::optional<Array>& rtol = {});

}  // namespace shoal::linalg
#pragma GCC visibility pop
