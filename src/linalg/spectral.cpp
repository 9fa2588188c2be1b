// Eigenvalues and singular values, their gradients, and what is made of them.

#include "linalg/spectral.h"

#include "linalg/eigen/functions.h"
#include "linalg/solve.h"

namespace shoal::linalg {
namespace {

using eigen::Vectors;

template <auto Function, Vectors Wanted>
Array on_host(const char* name, const Array& x, DType dtype, const Shape& each) {
  if (x.size() == 0) return zeros(with_batch_of(x, each), dtype);
  const auto call = [](const eigen::Matrix& input, std::byte* output) {
    Function(input, Wanted, output);
  };
  return Node::make(primitive::HostFunction{name, call}, dtype, with_batch_of(x, each), {x});
}

constexpr const char* eigenvalue_problem = "an eigenvalue problem";
constexpr const char* decomposition = "an SVD";

/// `x` over `gaps`. Vectors that nothing depends on pass no gradient, even if their values tie.
Array over_gaps(const Array& x, const Array& gaps) {
  const Array is_idle = logical_and(equal(x, 0), equal(gaps, 0));
  return where(equal(heights(gaps), 0), 0,
               x / where(logical_or(is_idle, equal(heights(gaps), 0)), 1, gaps));
}

Array gaps_between(const Array& values) { return as_row(values) - as_column(values); }

/// The eigenvalues lie in a row above the vectors.
Eig split_eig(const Array& both) { return {nth(both, -2, 0), rows(both, 1)}; }

Gradients eigh_gradients(const Backward& step) {
  const auto [values, vectors] = split_eig(step.result);
  const auto [of_values, of_vectors] = split_eig(step.cotangent);
  const Array turns = matmul(adjoint(vectors), of_vectors);
  const Array middle = diagonal_matrix(of_values) +
                       over_gaps((turns - adjoint(turns)) / 2, gaps_between(real(values)));
  return {matmul(matmul(vectors, middle), adjoint(vectors))};
}

Gradients eig_gradients(const Backward& step) {
  const auto [values, vectors] = split_eig(step.result);
  const auto [of_values, of_vectors] = split_eig(step.cotangent);
  const Array dual = adjoint(vectors);
  const Array turns = matmul(dual, of_vectors);
  // The vectors keep their length.
  const Array free = turns - matmul(dual, vectors * as_row(real(diagonal_of(turns))));
  const Array middle = diagonal_matrix(of_values) + over_gaps(free, conj(gaps_between(values)));
  return {left_divide(dual, matmul(middle, dual))};
}

/// Where S, U and V lie in one row.
struct SvdLayout {
  SvdLayout(const Array& x, bool full)
      : height(x.shape(-2)),
        width(x.shape(-1)),
        count(std::min(height, width)),
        u_columns(full ? height : count),
        v_columns(full ? width : count) {}

  [[nodiscard]] std::int64_t v_start() const { return count + height * u_columns; }
  [[nodiscard]] std::int64_t size() const { return v_start() + width * v_columns; }

  [[nodiscard]] std::array<Array, 3> split(const Array& all) const {
    const Shape batch = shape_before(all, all.ndim() - 1);
    return {reshape(columns(all, count, v_start()), joined(batch, {height, u_columns})),
            real(columns(all, 0, count)),
            reshape(columns(all, v_start()), joined(batch, {width, v_columns}))};
  }

  std::int64_t height;
  std::int64_t width;
  std::int64_t count;
  std::int64_t u_columns;
  std::int64_t v_columns;
};

Gradients svd_gradients(const SvdLayout& layout, const Backward& step) {
  const auto [all_u, s, all_v] = layout.split(step.result);
  const auto [of_all_u, of_s, of_all_v] = layout.split(step.cotangent);
  const Array u = columns(all_u, 0, layout.count);
  const Array v = columns(all_v, 0, layout.count);
  const Array of_u = gradient_of_leading(all_u, of_all_u, layout.count);
  const Array of_v = gradient_of_leading(all_v, of_all_v, layout.count);
  const Array u_turns = matmul(adjoint(u), of_u);
  const Array v_turns = matmul(adjoint(v), of_v);
  const Array u_skew = u_turns - adjoint(u_turns);
  const Array v_skew = v_turns - adjoint(v_turns);
  const auto over_s = [&values = s](const Array& x) {
    return x / where(logical_and(equal(x, 0), equal(as_row(values), 0)), 1, as_row(values));
  };

  Array middle = diagonal_matrix(of_s) +
                 over_gaps(u_skew * as_row(s) + as_column(s) * v_skew, gaps_between(square(s)));
  if (is_complex(u.dtype())) middle = middle + over_s(diagonal_matrix(diagonal_of(u_skew))) / 2;
  Array left = matmul(u, middle);
  if (layout.height > layout.count) left = left + over_s(of_u - matmul(u, u_turns));
  const Array gradient = matmul(left, adjoint(v));
  if (layout.width == layout.count) return {gradient};
  return {gradient + matmul(u, adjoint(over_s(of_v - matmul(v, v_turns))))};
}

Array default_rtol(const Array& a) {
  return epsilon_of(a.dtype()) * static_cast<double>(std::max(a.shape(-2), a.shape(-1)));
}

/// V over the singular values that count.
Array scaled_right_vectors(const Svd& parts, const Array& rtol) {
  const Array counts = significant(parts.s, rtol);
  return adjoint(parts.vh) * as_row(where(counts, 1 / where(counts, parts.s, 1), 0));
}

/// Unlike the SVD's, this gradient holds where singular values tie.
Gradients pinv_gradients(const Backward& step) {
  const Array& a = step.inputs[0];
  const Array& p = step.result;
  const Array ph = adjoint(p);
  const Array left = matmul(matmul(adjoint(step.cotangent), p), ph);
  const Array right = matmul(ph, matmul(p, adjoint(step.cotangent)));
  // No product is a square of the longer side of a tall matrix.
  return {left - matmul(a, matmul(p, left)) + right - matmul(right, matmul(p, a)) -
          matmul(ph, matmul(step.cotangent, ph))};
}

Array pseudo_inverse(const Array& a, const Svd& parts, const Array& rtol) {
  return differentiated(matmul(scaled_right_vectors(parts, rtol), adjoint(parts.u)), {a},
                        pinv_gradients);
}

}  // namespace

Eig eigh(const Array& x) {
  const Array a = as_square("eigh", x);
  const Array both = on_host<eigen::hermitian, Vectors::full>(eigenvalue_problem, a, a.dtype(),
                                                              {a.shape(-1) + 1, a.shape(-1)});
  const auto [values, vectors] = split_eig(differentiated(both, {a}, eigh_gradients));
  return {real(values), vectors};
}

Array eigvalsh(const Array& x) {
  const Array a = as_square("eigvalsh", x);
  if (Tape::watches(a)) return eigh(a).eigenvalues;
  return real(
      on_host<eigen::hermitian, Vectors::none>(eigenvalue_problem, a, a.dtype(), {a.shape(-1)}));
}

Eig eig(const Array& x) {
  const Array a = as_square("eig", x);
  const Array both = on_host<eigen::general, Vectors::full>(
      eigenvalue_problem, a, complex_type(a.dtype()), {a.shape(-1) + 1, a.shape(-1)});
  return split_eig(differentiated(both, {a}, eig_gradients));
}

Array eigvals(const Array& x) {
  const Array a = as_square("eigvals", x);
  if (Tape::watches(a)) return eig(a).eigenvalues;
  return on_host<eigen::general, Vectors::none>(eigenvalue_problem, a, complex_type(a.dtype()),
                                                {a.shape(-1)});
}

Svd svd(const Array& x, bool full_matrices) {
  const Array a = as_matrix("svd", x);
  const SvdLayout layout(a, full_matrices);
  const Array all =
      (full_matrices
           ? on_host<eigen::singular, Vectors::full>
           : on_host<eigen::singular, Vectors::thin>)(decomposition, a, a.dtype(), {layout.size()});
  const auto [u, s, v] = layout.split(
      differentiated(all, {a}, [=](const Backward& step) { return svd_gradients(layout, step); }));
  if (a.size() == 0) return {u + identity_like(u), s, adjoint(v + identity_like(v))};
  return {u, s, adjoint(v)};
}

Array svdvals(const Array& x) {
  const Array a = as_matrix("svdvals", x);
  if (Tape::watches(a)) return svd(a, false).s;
  return real(on_host<eigen::singular, Vectors::none>(decomposition, a, a.dtype(),
                                                      {SvdLayout(a, false).count}));
}

Array significant(const Array& values, const Array& rtol) {
  return greater(values, columns(values, 0, 1) * as_column(astype(rtol, values.dtype())));
}

Array apply_pseudo_inverse(const Array& a, const Svd& parts, const Array& rtol, const Array& b) {
  // In this order, rounding is not magnified by the small singular values.
  const Array x = matmul(scaled_right_vectors(parts, rtol), matmul(adjoint(parts.u), b));
  return differentiated(x, {pseudo_inverse(a, parts, rtol), b}, [](const Backward& step) {
    return Gradients{matmul(step.cotangent, adjoint(step.inputs[1])),
                     matmul(adjoint(step.inputs[0]), step.cotangent)};
  });
}

Array pinv(const Array& x, const std::optional<Array>& rtol) {
  const Array a = as_matrix("pinv", x);
  const Array tolerance = rtol.value_or(default_rtol(a));
  if (a.shape(-2) >= a.shape(-1)) return pseudo_inverse(a, svd(a, false), tolerance);
  return adjoint(pinv(adjoint(a), tolerance));
}

Array matrix_rank(const Array& x, const std::optional<Array>& rtol) {
  const Array a = as_matrix("matrix_rank", x);
  return sum(significant(svdvals(a), rtol.value_or(default_rtol(a))), Axes{-1});
}

}  // namespace shoal::linalg
