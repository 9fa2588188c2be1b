#pragma once

// The number theory that both back ends' Fourier transforms stand on.

#include <complex>
#include <cstdint>
#include <vector>

namespace shoal {

/// The largest prime with an unrolled butterfly on both back ends.
inline constexpr std::int64_t largest_radix_prime = 13;

/// exp(-2πi k / n), for any k. The angle is reduced in integers, so the result is as exact as the
/// sine of a small angle, and symmetric roots are exactly symmetric.
std::complex<double> unit_root(std::int64_t k, std::int64_t n);

/// exp(-πi k² / n), which turns a transform of length n into a convolution (Bluestein).
inline std::complex<double> chirp(std::int64_t k, std::int64_t n) {
  return unit_root(k * k, 2 * n);
}

/// In rising order, with repeats.
std::vector<std::int64_t> prime_factors(std::int64_t n);

/// A length of at least `least` that is quick to transform, and at most a quarter more.
std::int64_t convolution_length(std::int64_t least);

/// The powers g^0 to g^(n-2) of a generator modulo the prime `n`. In that order, a transform of
/// length n is a cyclic convolution of length n - 1 (Rader).
std::vector<std::uint32_t> generator_powers(std::int64_t n);

}  // namespace shoal
