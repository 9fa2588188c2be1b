#pragma once

#include "linalg/blocked.h"

namespace shoal::linalg {

/// `substitute`, with a gradient.
Array left_divide(const Array& a, const Array& b, Triangle triangle);
/// `b` times the inverse of `a`.
Array right_divide(const Array& b, const Array& a, Triangle triangle);
/// For a square `a` of any form, with no check.
Array left_divide(const Array& a, const Array& b);

}  // namespace shoal::linalg
