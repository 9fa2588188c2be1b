#include "linalg/eigen/matrices.h"

#include <Eigen/Eigenvalues>

namespace shoal::linalg::eigen {
namespace {

using Complex = std::complex<double>;

template <class T>
void solve_hermitian(const Matrix& input, Vectors wanted, std::byte* output) {
  const bool has_vectors = wanted != Vectors::none;
  const Dense<T> lower = read<T>(input).template triangularView<Eigen::Lower>();
  Writer<T> writer(input, output);
  if (!lower.allFinite()) return writer.add_nans(lower.rows() + (has_vectors ? lower.size() : 0));
  const Eigen::SelfAdjointEigenSolver<Dense<T>> solver(
      lower, has_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) give_up();
  writer.add(solver.eigenvalues());
  if (has_vectors) writer.add(solver.eigenvectors());
}

/// Scales rows against columns by powers of two, until their norms are alike, as LAPACK does and
/// Eigen does not. Without it, the small eigenvalues of a companion matrix are lost. Returns the
/// columns' factors.
template <class T>
Eigen::VectorXd balance(Dense<T>& matrix) {
  Eigen::VectorXd factors = Eigen::VectorXd::Ones(matrix.rows());
  for (bool changed = true; changed;) {
    changed = false;
    for (Eigen::Index at = 0; at < matrix.rows(); ++at) {
      const double column = matrix.col(at).cwiseAbs().sum();
      const double row = matrix.row(at).cwiseAbs().sum();
      if (!std::isnormal(row / column)) continue;
      const double factor = std::exp2(std::round(std::log2(row / column) / 2));
      if (column * factor + row / factor >= 0.95 * (column + row)) continue;
      matrix.col(at) *= factor;
      matrix.row(at) /= factor;
      factors(at) *= factor;
      changed = true;
    }
  }
  return factors;
}

template <class Solver, class T>
void solve_general(Dense<T> matrix, Vectors wanted, Writer<Complex> writer) {
  const bool has_vectors = wanted != Vectors::none;
  if (!matrix.allFinite())
    return writer.add_nans(matrix.rows() + (has_vectors ? matrix.size() : 0));
  const Eigen::VectorXd factors = balance(matrix);
  const Solver solver(matrix, has_vectors);
  if (solver.info() != Eigen::Success) give_up();
  writer.add(solver.eigenvalues());
  if (!has_vectors) return;
  Dense<Complex> vectors = factors.asDiagonal() * solver.eigenvectors();
  vectors.colwise().normalize();
  writer.add(vectors);
}

}  // namespace

void hermitian(const Matrix& input, Vectors vectors, std::byte* output) {
  (is_complex(input.dtype) ? solve_hermitian<Complex> : solve_hermitian<double>)(input, vectors,
                                                                                 output);
}

void general(const Matrix& input, Vectors vectors, std::byte* output) {
  const Writer<Complex> writer(input, output);
  if (is_complex(input.dtype)) {
    solve_general<Eigen::ComplexEigenSolver<Dense<Complex>>>(read<Complex>(input), vectors, writer);
  } else {
    solve_general<Eigen::EigenSolver<Dense<double>>>(read<double>(input), vectors, writer);
  }
}

}  // namespace shoal::linalg::eigen
