// Least squares by QR where the rank is full, and otherwise by the SVD.

#include <shoal/transforms.h>

#include <cmath>

#include "linalg/solve.h"
#include "linalg/spectral.h"

namespace shoal::linalg {
namespace {

/// Whether no singular value of any triangle is as small as `rcond` times its largest. The product
/// of two Frobenius norms is never below that ratio's inverse.
bool has_full_rank(const Array& r, double rcond) {
  constexpr double rounding = 16;  // a factor's noise, in epsilons
  const Array unit = r / max(abs(r), Axes{-2, -1}, true);
  const Array inverse =
      substitute(unit, broadcast_to(identity_like(r), r.shape()), Triangle::upper);
  const Array condition = matrix_norm(unit) * matrix_norm(inverse);
  return all(less(condition, 1 / std::max(rcond, rounding * epsilon_of(r.dtype())))).item<bool>();
}

/// The R of `a` beside Q* `b`.
Array reduced_system(const Array& a, const Array& b) {
  const std::int64_t width = a.shape(-1);
  // Joined, they would have factors of their own, which cost more than Q where b is wide.
  if (batch_shape(a) == batch_shape(b) && b.shape(-1) <= width) {
    return rows(triangular_factor(beside(a, b)), 0, width);
  }
  const auto [q, r] = qr(a);
  return beside(broadcast_to(r, with_batch_of(b, {width, width})), matmul(adjoint(q), b));
}

std::optional<Array> solve_tall(const Array& a, const Array& b, double rcond) {
  const Array both = reduced_system(a, b);
  const Array known = columns(both, 0, a.shape(-1));
  if (!has_full_rank(known, rcond)) return {};
  const Array x = substitute(known, columns(both, a.shape(-1)), Triangle::upper);
  return differentiated(x, {a, b}, [known](const Backward& step) -> Gradients {
    const Array& matrix = step.inputs[0];
    const Array r = Tape::watches(matrix) ? qr(matrix).r : stop_gradient(known);
    const Array z =
        left_divide(r, left_divide(adjoint(r), step.cotangent, Triangle::lower), Triangle::upper);
    const Array of_b = matmul(matrix, z);
    const Array rest = step.inputs[1] - matmul(matrix, step.result);
    return {matmul(rest, adjoint(z)) - matmul(of_b, adjoint(step.result)), of_b};
  });
}

std::optional<Array> solve_wide(const Array& a, const Array& b, double rcond) {
  const auto [q, r] = qr(adjoint(a));
  if (!has_full_rank(r, rcond)) return {};
  return matmul(q, left_divide(adjoint(r), b, Triangle::lower));
}

/// The solution inside `vmap`, where the rank cannot be read yet. Only a gradient that is taken
/// there too needs the same `by_svd`.
Array postponed(const System& system, double rcond, const Array& by_svd) {
  const auto function = std::make_shared<std::function<Array(const Arrays&)>>(
      [rcond](const Arrays& all) { return lstsq(all[0], all[1], rcond).solution; });
  const Array x = Node::make(primitive::Postponed{function}, by_svd.dtype(), by_svd.shape(),
                             {system.a, system.b});
  return with_gradient(x, {by_svd}, [](const Backward& step) { return Gradients{step.cotangent}; });
}

/// NumPy's for double precision. In single precision, that would discard most of a tall problem.
double default_rcond(const Array& a) {
  const auto [shorter, longer] = std::minmax({a.shape(-2), a.shape(-1)});
  return epsilon_of(a.dtype()) * (is_double(a.dtype())
                                      ? static_cast<double>(longer)
                                      : 2 * std::sqrt(static_cast<double>(shorter)));
}

}  // namespace

Lstsq lstsq(const Array& a, const Array& b, std::optional<double> rcond) {
  const System system("lstsq", a, b);
  const Array& matrix = system.a;
  // As in LAPACK, a negative one stands for the type's precision.
  const double cutoff = !rcond       ? default_rcond(matrix)
                        : *rcond < 0 ? epsilon_of(matrix.dtype())
                                     : *rcond;
  const auto result = [&](const Array& x, const Array& rank, const Array& values) -> Lstsq {
    const Array rest = system.b - matmul(matrix, x);
    return {system.shaped(x), sum(squared_magnitude(rest), Axes{-2}), rank, values};
  };
  const bool is_mapped = Node::of(matrix).mapped || Node::of(system.b).mapped;
  if (matrix.size() > 0 && system.b.size() > 0 && !is_mapped) {
    const bool is_tall = matrix.shape(-2) >= matrix.shape(-1);
    if (const auto x = (is_tall ? solve_tall : solve_wide)(matrix, system.b, cutoff)) {
      return result(*x, full(batch_shape(matrix), matrix.shape(is_tall ? -1 : -2), DType::i64),
                    svdvals(matrix));
    }
  }
  const Svd parts = svd(matrix, false);
  const Array x = apply_pseudo_inverse(matrix, parts, cutoff, system.b);
  return result(is_mapped ? postponed(system, cutoff, x) : x,
                sum(significant(parts.s, cutoff), Axes{-1}), parts.s);
}

}  // namespace shoal::linalg
