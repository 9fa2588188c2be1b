// Square systems, inverses and determinants.

#include "linalg/solve.h"

#include <shoal/transforms.h>

#include "base/error_kinds.h"

namespace shoal::linalg {
namespace {

Triangle transposed(Triangle triangle) {
  constexpr std::array others{Triangle::upper, Triangle::unit_upper, Triangle::lower,
                              Triangle::unit_lower};
  return others.at(static_cast<std::size_t>(triangle));
}

Array part_that_is_read(const Array& x, Triangle triangle) {
  if (triangle == Triangle::lower || triangle == Triangle::unit_lower)
    return tril(x, triangle == Triangle::lower ? 0 : -1);
  return triu(x, triangle == Triangle::upper ? 0 : 1);
}

void refuse_singular(std::string_view function, const Array& triangular) {
  if (is_readable(triangular) && any(equal(diagonal_of(triangular), 0)).item<bool>())
    fail_as<LinAlgError>("{}: a matrix is singular", function);
}

Array solve_factored(const PackedLu& packed, const Array& b) {
  const Array forward =
      substitute(packed.factors, reordered(b, packed.order), Triangle::unit_lower);
  return substitute(packed.factors, forward, Triangle::upper);
}

Array solve_with(const PackedLu& packed, const Array& a, const Array& b) {
  return differentiated(solve_factored(packed, b), {a, b}, [](const Backward& step) -> Gradients {
    const Array of_b = left_divide(adjoint(step.inputs[0]), step.cotangent);
    return {-matmul(of_b, adjoint(step.result)), of_b};
  });
}

Array solve_checked(std::string_view function, const Array& a, const Array& b) {
  const PackedLu packed = factor_lu(a);
  refuse_singular(function, packed.factors);
  return solve_with(packed, a, b);
}

Array identities_like(const Array& x) { return broadcast_to(identity_like(x), x.shape()); }

Array inverse_adjoint(const Array& x) { return left_divide(adjoint(x), identities_like(x)); }

Array per_matrix(const Array& x) { return expand_dims(x, {-1, -2}); }

/// 1 or -1, by the number of pairs of rows that are out of order.
Array parity_of(const PackedLu& packed) {
  const Array swapped = greater(as_column(packed.order), as_row(packed.order));
  const Array signs = where(logical_and(swapped, greater(heights(swapped), 0)), -1, 1);
  return prod(astype(signs, real_type(packed.factors.dtype())), Axes{-2, -1});
}

Slogdet slogdet_of(const PackedLu& packed) {
  const Array pivots = diagonal_of(packed.factors);
  const Array sizes = abs(pivots);
  const Array signs =
      is_complex(pivots.dtype()) ? pivots / where(equal(sizes, 0), 1, sizes) : sign(pivots);
  // Adding zero turns -0 into 0.
  return {parity_of(packed) * prod(signs, Axes{-1}) + 0, sum(log(sizes), Axes{-1})};
}

Array det_of(const PackedLu& packed) {
  // The plain product is more exact, but may leave the type's range on its way.
  const Array plain = parity_of(packed) * prod(diagonal_of(packed.factors), Axes{-1});
  const auto [sign, logarithm] = slogdet_of(packed);
  return where(logical_and(isfinite(plain), not_equal(plain, 0)), plain, sign * exp(logarithm));
}

/// The gradient of the determinant. A singular matrix has one too, which a nearby one gives.
Array cofactors_of(const Array& x) {
  PackedLu packed = factor_lu(x);
  const Array size = max(abs(packed.factors), Axes{-2, -1}, true);
  const Array nudge = where(equal(size, 0), 0x1p-40, size) * epsilon_of(x.dtype());
  const Array is_gap = logical_and(equal(heights(x), 0), equal(packed.factors, 0));
  packed.factors = where(is_gap, nudge, packed.factors);
  return adjoint(per_matrix(det_of(packed)) * solve_factored(packed, identities_like(x)));
}

}  // namespace

Array left_divide(const Array& a, const Array& b, Triangle triangle) {
  return differentiated(substitute(a, b, triangle), {a, b}, [=](const Backward& step) -> Gradients {
    const Array of_b = left_divide(adjoint(step.inputs[0]), step.cotangent, transposed(triangle));
    return {part_that_is_read(-matmul(of_b, adjoint(step.result)), triangle), of_b};
  });
}

Array right_divide(const Array& b, const Array& a, Triangle triangle) {
  return swapaxes(left_divide(swapaxes(a, -1, -2), swapaxes(b, -1, -2), transposed(triangle)), -1,
                  -2);
}

Array left_divide(const Array& a, const Array& b) { return solve_with(factor_lu(a), a, b); }

Array solve(const Array& a, const Array& b) {
  const System system("solve", a, b);
  return system.shaped(solve_checked("solve", as_square("solve", system.a), system.b));
}

Array solve_triangular(const Array& a, const Array& b, bool lower, bool unit_diagonal) {
  const System system("solve_triangular", a, b);
  const Array matrix = as_square("solve_triangular", system.a);
  if (!unit_diagonal) refuse_singular("solve_triangular", matrix);
  const Triangle triangle = unit_diagonal ? Triangle::unit_lower : Triangle::lower;
  return system.shaped(left_divide(matrix, system.b, lower ? triangle : transposed(triangle)));
}

Array inv(const Array& x) {
  const Array a = as_square("inv", x);
  return solve_checked("inv", a, identities_like(a));
}

Array det(const Array& x) {
  const Array a = as_square("det", x);
  return differentiated(det_of(factor_lu(a)), {a}, [](const Backward& step) -> Gradients {
    const Array& matrix = step.inputs[0];
    if (matrix.size() == 0) return {};
    const Array slope = Tape::watches(matrix)
                            ? per_matrix(conj(step.result)) * inverse_adjoint(matrix)
                            : cofactors_of(matrix);
    return {per_matrix(step.cotangent) * slope};
  });
}

Slogdet slogdet(const Array& x) {
  const Array a = as_square("slogdet", x);
  const auto [sign, logarithm] = slogdet_of(factor_lu(a));
  const auto of_sign = [](const Backward& step) -> Gradients {
    const Array turn = imag(step.cotangent * conj(step.result));
    return {per_matrix(complex(0, turn)) * inverse_adjoint(step.inputs[0])};
  };
  return {is_complex(a.dtype()) ? differentiated(sign, {a}, of_sign) : stop_gradient(sign),
          differentiated(logarithm, {a}, [](const Backward& step) -> Gradients {
            return {per_matrix(step.cotangent) * inverse_adjoint(step.inputs[0])};
          })};
}

Array matrix_power(const Array& x, std::int64_t exponent) {
  const Array a = as_square("matrix_power", x);
  if (exponent == 0) return identities_like(x);
  Array base = exponent > 0 ? x : solve_checked("matrix_power", a, identities_like(a));
  std::optional<Array> result;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t left = exponent > 0 ? bits : 0 - bits; left > 0; left /= 2) {
    if (left % 2 == 1) result = result ? matmul(*result, base) : base;
    base = matmul(base, base);
  }
  return result.value_or(base);
}

}  // namespace shoal::linalg
