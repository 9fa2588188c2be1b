#include "linalg/eigen/matrices.h"

#include <Eigen/SVD>

namespace shoal::linalg::eigen {
namespace {

/// Whether the values hold the matrix's energy, and the vectors are orthonormal and rebuild it. One
/// probe shows that, and costs far less than their products.
template <class Solver, class T>
bool is_sound(const Solver& solver, const Dense<T>& matrix) {
  const Eigen::VectorXd& values = solver.singularValues();
  const double tolerance = std::numeric_limits<double>::epsilon() *
                           (32 + static_cast<double>(values.size()) + std::sqrt(matrix.size()));
  const double size = matrix.norm();
  if (!(std::abs(values.norm() - size) <= tolerance * size)) return false;
  if (!solver.computeU()) return true;
  using Vector = Eigen::Vector<T, Eigen::Dynamic>;
  Vector probe(values.size());
  for (Eigen::Index at = 0; at < probe.size(); ++at) probe(at) = std::cos(static_cast<double>(at));
  const auto u = solver.matrixU().leftCols(values.size());
  const auto v = solver.matrixV().leftCols(values.size());
  const Vector left = u * probe;
  const Vector right = v * probe;
  const Vector scaled = values.asDiagonal() * probe;
  const double most = tolerance * probe.norm();
  return (matrix * right - u * scaled).norm() <= most * values(0) &&
         (u.adjoint() * left - probe).norm() <= most &&
         (v.adjoint() * right - probe).norm() <= most;
}

template <class T>
void decompose(const Matrix& input, Vectors vectors, std::byte* output) {
  Dense<T> matrix = read<T>(input);
  Writer<T> writer(input, output);
  const std::int64_t count = std::min(input.rows, input.columns);
  if (!matrix.allFinite()) {
    const auto vectors_of = [&](std::int64_t length) {
      return vectors == Vectors::none ? 0 : length * (vectors == Vectors::thin ? count : length);
    };
    return writer.add_nans(count + vectors_of(input.rows) + vectors_of(input.columns));
  }
  const double largest = matrix.cwiseAbs().maxCoeff();
  const double scale = std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  matrix *= 1 / scale;
  const auto write = [&](const auto& solver) {
    writer.add(solver.singularValues() * scale);
    if (vectors == Vectors::none) return;
    writer.add(solver.matrixU());
    writer.add(solver.matrixV());
  };
  const unsigned options = vectors == Vectors::none   ? 0
                           : vectors == Vectors::thin ? Eigen::ComputeThinU | Eigen::ComputeThinV
                                                      : Eigen::ComputeFullU | Eigen::ComputeFullV;
  try {
    const Eigen::BDCSVD<Dense<T>> quick(matrix, options);
    if (quick.info() != Eigen::Success || !is_sound(quick, matrix)) give_up();
    write(quick);
  } catch (const Failure&) {
    write(Eigen::JacobiSVD<Dense<T>>(matrix, options));
  }
}

}  // namespace

void singular(const Matrix& input, Vectors vectors, std::byte* output) {
  (is_complex(input.dtype) ? decompose<std::complex<double>> : decompose<double>)(input, vectors,
                                                                                  output);
}

}  // namespace shoal::linalg::eigen
