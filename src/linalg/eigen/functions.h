#pragma once

// The decompositions that Eigen does, each of one matrix and in double precision. Their results
// lie one after another, row-major and in the input's type unless they are complex.

#include "runtime/launch.h"

namespace shoal::linalg::eigen {

using Matrix = work::HostFunction::Matrix;

/// What follows the eigenvalues or the singular values.
enum class Vectors : std::uint8_t { none, thin, full };

/// The eigenvalues, and then the eigenvectors.
void hermitian(const Matrix& input, Vectors vectors, std::byte* output);
/// The same, as complex numbers.
void general(const Matrix& input, Vectors vectors, std::byte* output);
/// The singular values, and then U and V.
void singular(const Matrix& input, Vectors vectors, std::byte* output);

}  // namespace shoal::linalg::eigen
