#pragma once

// Brings in Eigen, and moves values to and from its matrices.

#include <complex>
#include <limits>
#include <stdexcept>

#include <shoal/linalg.h>
#include "linalg/eigen/functions.h"

namespace shoal::linalg::eigen {

/// One of Eigen's own checks failed.
struct Failure : LinAlgError {
  Failure() : LinAlgError("a matrix's decomposition did not converge") {}
};

[[noreturn]] inline void give_up() { throw Failure(); }

}  // namespace shoal::linalg::eigen

// Eigen 3.4.0's divide-and-conquer SVD reads out of bounds for some matrices, so its checks stay
// on. NOLINTNEXTLINE(readability-identifier-naming): Eigen's name
#define eigen_assert(holds) ((holds) ? void() : shoal::linalg::eigen::give_up())
#define EIGEN_MPL2_ONLY
#include <Eigen/Core>

namespace shoal::linalg::eigen {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// Fills an output whose elements are `T`, or its form in single precision.
template <class T>
class Writer {
 public:
  using Single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;

  Writer(const Matrix& input, std::byte* output)
      : is_double_(is_double(input.dtype)), output_(output) {}

  template <class Values>
  void add(const Values& values) {
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      for (Eigen::Index column = 0; column < values.cols(); ++column) put(values(row, column));
    }
  }

  void add_nans(std::int64_t count) {
    while (count-- > 0) put(std::numeric_limits<double>::quiet_NaN());
  }

 private:
  void put(T value) {
    if (is_double_) {
      reinterpret_cast<T*>(output_)[count_++] = value;
    } else {
      reinterpret_cast<Single*>(output_)[count_++] = static_cast<Single>(value);
    }
  }

  bool is_double_;
  std::byte* output_;
  std::size_t count_ = 0;
};

template <class T>
Dense<T> read(const Matrix& input) {
  Dense<T> matrix(input.rows, input.columns);
  for (std::int64_t at = 0; at < matrix.size(); ++at) {
    matrix(at / input.columns, at % input.columns) =
        is_double(input.dtype)
            ? reinterpret_cast<const T*>(input.values)[at]
            : T(reinterpret_cast<const typename Writer<T>::Single*>(input.values)[at]);
  }
  return matrix;
}

}  // namespace shoal::linalg::eigen
