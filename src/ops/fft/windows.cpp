// The tapers that a frame is multiplied by before its transform.

#include <shoal/fft.h>

#include <cmath>
#include <numbers>

#include "base/error.h"
#include "ops/tabulate.h"

namespace shoal::fft {
namespace {

/// `curve` takes the distance from the middle, which is 1 at the ends.
template <class Curve>
Array taper(std::string_view function, std::int64_t n, Symmetry symmetry, DType dtype,
            Curve curve) {
  return tabulate(function, n, dtype, [=](std::int64_t i) {
    if (n == 1) return 1.0;
    const std::int64_t width = symmetry == Symmetry::periodic ? n : n - 1;
    return curve(static_cast<double>(std::abs(2 * i - width)) / static_cast<double>(width));
  });
}

double cos_pi(double x) { return std::cos(std::numbers::pi * x); }

/// The modified Bessel function I0, by its series. libc++ lacks `std::cyl_bessel_i`.
double bessel_i0(double x) {
  double total = 1;
  double term = 1;
  for (int k = 1; term > total * 0x1p-54; ++k) {
    term *= x * x / (4.0 * k * k);
    total += term;
  }
  return total;
}

}  // namespace

Array hann(std::int64_t n, Symmetry symmetry, DType dtype) {
  return taper("hann", n, symmetry, dtype, [](double x) { return 0.5 + 0.5 * cos_pi(x); });
}

Array hamming(std::int64_t n, Symmetry symmetry, DType dtype) {
  return taper("hamming", n, symmetry, dtype, [](double x) { return 0.54 + 0.46 * cos_pi(x); });
}

Array blackman(std::int64_t n, Symmetry symmetry, DType dtype) {
  return taper("blackman", n, symmetry, dtype,
               [](double x) { return 0.42 + 0.5 * cos_pi(x) + 0.08 * cos_pi(2 * x); });
}

Array bartlett(std::int64_t n, Symmetry symmetry, DType dtype) {
  return taper("bartlett", n, symmetry, dtype, [](double x) { return 1 - x; });
}

Array kaiser(std::int64_t n, double beta, Symmetry symmetry, DType dtype) {
  const double peak = bessel_i0(beta);
  if (!std::isfinite(peak)) fail("kaiser: beta cannot be {}", beta);
  return taper("kaiser", n, symmetry, dtype,
               [=](double x) { return bessel_i0(beta * std::sqrt(1 - x * x)) / peak; });
}

}  // namespace shoal::fft
