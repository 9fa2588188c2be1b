#pragma once

// What the Fourier tests compare with: long double arithmetic, with none of the engine's code.

#include <shoal/shoal.h>

#include <complex>
#include <source_location>
#include <vector>

namespace shoal::test {

using Exact = std::complex<long double>;
using Signal = std::vector<Exact>;

/// exp(-2πi k / n)
Exact exact_root(std::int64_t k, std::int64_t n);
/// The forward transform, by its definition.
Signal direct_dft(const Signal& x);
/// The same for rows of length `n`, in O(n log n): by radix 2, or Bluestein's convolution.
Signal fast_dft(Signal rows, std::size_t n);

/// Parts in [-1, 1), which double precision holds exactly. A real `dtype` gets real values.
Signal noise(std::int64_t count, DType dtype = DType::complex128, std::uint64_t seed = 0);

/// `values` rounded to `dtype` on the host. A real `dtype` takes the real parts.
Array array_of(const Signal& values, const Shape& shape, DType dtype);
Signal signal_of(const Array& array);

/// The relative L2 error that Shoal promises for a transform in the precision of `dtype`.
double error_bound(DType dtype);

/// Expects the type, the shape, and a relative L2 error within `error_bound`. Returns that error.
double expect_close(const Array& actual, const Signal& expected, const Shape& shape, DType dtype,
                    std::source_location place = std::source_location::current());

}  // namespace shoal::test
