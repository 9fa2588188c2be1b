#pragma once

// The elementary functions of complex arrays.

#include <shoal/array.h>

namespace shoal {

Array complex_sign(const Array& z);
Array complex_sqrt(const Array& z);
Array complex_exp(const Array& z);
Array complex_expm1(const Array& z);
Array complex_log(const Array& z);
Array complex_log2(const Array& z);
Array complex_log10(const Array& z);
Array complex_log1p(const Array& z);
Array complex_sin(const Array& z);
Array complex_cos(const Array& z);
Array complex_tan(const Array& z);
Array complex_sinh(const Array& z);
Array complex_cosh(const Array& z);
Array complex_tanh(const Array& z);
Array complex_arcsin(const Array& z);
Array complex_arccos(const Array& z);
Array complex_arctan(const Array& z);
Array complex_arcsinh(const Array& z);
Array complex_arccosh(const Array& z);
Array complex_arctanh(const Array& z);
/// `dtype` is the common type, which is complex.
Array complex_power(const Array& a, const Array& b, DType dtype);

}  // namespace shoal
