#pragma once

#include "linalg/matrices.h"

namespace shoal::linalg {

/// Which of the falling singular `values` are above `rtol` times the largest.
Array significant(const Array& values, const Array& rtol);

/// The pseudo-inverse of `a`, whose thin SVD is `parts`, times `b`.
Array apply_pseudo_inverse(const Array& a, const Svd& parts, const Array& rtol, const Array& b);

}  // namespace shoal::linalg
