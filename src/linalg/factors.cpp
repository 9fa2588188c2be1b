// Cholesky, LU and QR, with their gradients.

#include "base/error_kinds.h"
#include "linalg/solve.h"

namespace shoal::linalg {
namespace {

Gradients cholesky_gradients(const Backward& step) {
  const Array& l = step.result;
  const Array half = tril(matmul(adjoint(l), step.cotangent)) / 2;
  const Array middle = half + adjoint(tril(half, -1));
  return {right_divide(left_divide(adjoint(l), middle, Triangle::upper), l, Triangle::lower)};
}

/// For the packed factors of a square matrix whose rows are in order already.
Gradients lu_gradients(const Backward& step) {
  const Array l = adjoint(unit_tril(step.result));
  const Array u = adjoint(triu(step.result));
  const Array middle =
      tril(matmul(l, tril(step.cotangent, -1)), -1) + triu(matmul(triu(step.cotangent), u));
  return {right_divide(left_divide(l, middle, Triangle::unit_upper), u, Triangle::lower)};
}

/// The same values as `packed.factors`, with a gradient. The part outside their leading square
/// follows from that square by substitution.
Array differentiated_lu(const Array& x, const PackedLu& packed) {
  const std::int64_t side = std::min(x.shape(-2), x.shape(-1));
  const auto leading = [&](const Array& whole) { return columns(rows(whole, 0, side), 0, side); };
  const Array sorted = reordered(x, packed.order);
  const Array corner = differentiated(leading(packed.factors), {leading(sorted)}, lu_gradients);
  if (x.shape(-2) > side) {
    return above(corner, right_divide(rows(sorted, side), corner, Triangle::upper));
  }
  return beside(corner, left_divide(corner, columns(sorted, side), Triangle::unit_lower));
}

/// For a matrix that is not wide. The result holds Q beside R, both with as many rows as Q.
Gradients qr_gradients(const Backward& step) {
  const std::int64_t side = step.inputs[0].shape(-1);
  const auto q_of = [&](const Array& both) { return columns(both, 0, -side); };
  const auto r_of = [&](const Array& both) { return rows(columns(both, -side), 0, side); };
  const Array q = columns(step.result, 0, side);
  const Array r = r_of(step.result);
  const Array of_q = gradient_of_leading(q_of(step.result), q_of(step.cotangent), side);
  const Array half = triu(matmul(r_of(step.cotangent), adjoint(r)) - matmul(adjoint(q), of_q));
  const Array middle = where(equal(heights(half), 0), real(half), half + adjoint(half));
  return {right_divide(of_q + matmul(q, middle), adjoint(r), Triangle::lower)};
}

}  // namespace

Array cholesky(const Array& x, bool upper) {
  const Array given = as_square("cholesky", x);
  const Array a = upper ? adjoint(given) : given;
  const Array l = factor_cholesky(a);
  if (is_readable(l) && !all(greater(real(diagonal_of(l)), 0)).item<bool>())
    fail_as<LinAlgError>("cholesky: a matrix is not positive definite");
  const Array result = differentiated(l, {a}, cholesky_gradients);
  return upper ? adjoint(result) : result;
}

Lu lu(const Array& x) {
  const Array a = as_matrix("lu", x);
  const PackedLu packed = factor_lu(a);
  const Array both = Tape::watches(a) ? differentiated_lu(a, packed) : packed.factors;
  const std::int64_t side = std::min(a.shape(-2), a.shape(-1));
  const Array places = as_column(arange(0, a.shape(-2), 1, DType::i32));
  return {astype(equal(places, as_row(packed.order)), real_type(a.dtype())),
          unit_tril(columns(both, 0, side)), triu(rows(both, 0, side))};
}

Qr qr(const Array& x, bool complete) {
  const Array a = as_matrix("qr", x);
  const std::int64_t height = a.shape(-2);
  const std::int64_t width = a.shape(-1);
  const std::int64_t count = complete ? height : std::min(height, width);
  const Array blank = zeros(with_batch_of(a, {height, count}), a.dtype());
  const Array start = broadcast_to(identity_like(blank), blank.shape());
  if (a.size() == 0) return {start, rows(a, 0, count)};
  if (Tape::watches(a) && height < width) {
    const auto [q, r] = qr(columns(a, 0, height));
    return {q, beside(r, matmul(adjoint(q), columns(a, height)))};
  }
  const PackedQr packed = factor_qr(a);
  const Array q = packed.apply(start, false);
  if (!Tape::watches(a)) return {q, triu(rows(packed.factors, 0, count))};
  const Array both = differentiated(beside(q, triu(packed.factors)), {a}, qr_gradients);
  return {columns(both, 0, count), triu(rows(columns(both, count), 0, count))};
}

}  // namespace shoal::linalg
