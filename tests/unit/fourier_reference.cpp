#include "fourier_reference.h"

#include <gtest/gtest.h>

#include <bit>
#include <numbers>
#include <random>

#include "base/dtype.h"

namespace shoal::test {
namespace {

/// Without the standard product's care for infinities, which is slow.
Exact times(const Exact& a, const Exact& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Transforms of a power of two, whose spectra are in bit-reversed order.
class Radix2 {
 public:
  explicit Radix2(std::size_t n) : roots_(n) {
    for (std::size_t k = 0; k < n / 2; ++k) roots_[n / 2 + k] = exact_root(k, n);
    for (std::size_t k = n / 2; k-- > 1;) roots_[k] = roots_[2 * k];
  }

  void forward(Exact* x, std::size_t n) const {
    const std::size_t half = n / 2;
    if (half == 0) return;
    for (std::size_t k = 0; k < half; ++k) {
      const Exact difference = x[k] - x[half + k];
      x[k] += x[half + k];
      x[half + k] = times(difference, roots_[half + k]);
    }
    forward(x, half);
    forward(x + half, half);
  }

  /// Undoes `forward`, but for a factor of n.
  void backward(Exact* x, std::size_t n) const {
    const std::size_t half = n / 2;
    if (half == 0) return;
    backward(x, half);
    backward(x + half, half);
    for (std::size_t k = 0; k < half; ++k) {
      const Exact turned = times(x[half + k], std::conj(roots_[half + k]));
      x[half + k] = x[k] - turned;
      x[k] += turned;
    }
  }

 private:
  Signal roots_;  // those of length m start at m / 2
};

void reverse_bit_order(std::span<Exact> x) {
  for (std::size_t i = 1, reversed = 0; i < x.size(); ++i) {
    std::size_t bit = x.size() / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(x[i], x[reversed]);
  }
}

template <class T>
Array rounded(const Signal& values, const Shape& shape, DType dtype) {
  std::vector<T> parts;
  for (const Exact& value : values) {
    parts.push_back(static_cast<T>(value.real()));
    if (is_complex(dtype)) parts.push_back(static_cast<T>(value.imag()));
  }
  return Array::from_bytes(std::as_bytes(std::span(parts)), shape, dtype);
}

template <class T>
Signal widened(const Array& array) {
  const std::span<const T> values = array.values<T>();
  return {values.begin(), values.end()};
}

}  // namespace

Exact exact_root(std::int64_t k, std::int64_t n) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (k % n) / n);
}

Signal direct_dft(const Signal& x) {
  const std::int64_t n = std::ssize(x);
  Signal roots(n);
  for (std::int64_t k = 0; k < n; ++k) roots[k] = exact_root(k, n);
  Signal result(n);
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t i = 0; i < n; ++i) result[k] += times(x[i], roots[i * k % n]);
  }
  return result;
}

Signal fast_dft(Signal rows, std::size_t n) {
  if (std::has_single_bit(n)) {
    const Radix2 plan(n);
    for (std::size_t first = 0; first < rows.size(); first += n) {
      plan.forward(&rows[first], n);
      reverse_bit_order({&rows[first], n});
    }
    return rows;
  }
  const std::size_t padded = std::bit_ceil(2 * n - 1);
  const Radix2 plan(padded);
  Signal chirp(n);
  Signal filter(padded);
  for (std::size_t k = 0; k < n; ++k) {
    chirp[k] = exact_root(k * k, 2 * n);
    filter[k] = filter[(padded - k) % padded] = std::conj(chirp[k]) / (1.0L * padded);
  }
  plan.forward(filter.data(), padded);
  for (std::size_t first = 0; first < rows.size(); first += n) {
    Signal x(padded);
    for (std::size_t k = 0; k < n; ++k) x[k] = times(rows[first + k], chirp[k]);
    plan.forward(x.data(), padded);
    for (std::size_t k = 0; k < padded; ++k) x[k] = times(x[k], filter[k]);
    plan.backward(x.data(), padded);
    for (std::size_t k = 0; k < n; ++k) rows[first + k] = times(x[k], chirp[k]);
  }
  return rows;
}

Signal noise(std::int64_t count, DType dtype, std::uint64_t seed) {
  std::mt19937_64 generator(count + (seed << 32U));
  const auto part = [&] { return static_cast<long double>(generator() >> 11U) * 0x1p-52L - 1; };
  Signal values(count);
  for (Exact& value : values) value = {part(), is_complex(dtype) ? part() : 0};
  return values;
}

Array array_of(const Signal& values, const Shape& shape, DType dtype) {
  return (is_double(dtype) ? rounded<double> : rounded<float>)(values, shape, dtype);
}

Signal signal_of(const Array& array) {
  if (array.dtype() == DType::complex128) return widened<std::complex<double>>(array);
  if (array.dtype() == DType::complex64) return widened<std::complex<float>>(array);
  return array.dtype() == DType::f64 ? widened<double>(array) : widened<float>(array);
}

double error_bound(DType dtype) { return is_double(dtype) ? 5e-15 : 1e-6; }

double expect_close(const Array& actual, const Signal& expected, const Shape& shape, DType dtype,
                    std::source_location place) {
  const testing::ScopedTrace trace(place.file_name(), place.line(), name_of(dtype));
  EXPECT_EQ(name_of(actual.dtype()), name_of(dtype));
  EXPECT_EQ(actual.shape(), shape);
  const Signal values = signal_of(actual);
  EXPECT_EQ(values.size(), expected.size());
  long double difference = 0;
  long double size = 0;
  for (std::size_t i = 0; i < std::min(values.size(), expected.size()); ++i) {
    difference += std::norm(values[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  const auto error = static_cast<double>(difference == 0 ? 0 : std::sqrt(difference / size));
  EXPECT_LE(error, error_bound(dtype));
  return error;
}

}  // namespace shoal::test
