#include "backend/gpu/fft/butterfly.h"

#include "runtime/fourier.h"

namespace shoal::gpu {
namespace {

/// `value` times exp(-2πi k / n).
std::string rotated(Code& code, const std::string& value, std::int64_t k, std::int64_t n) {
  if (k == 0) return value;
  if (4 * k == n) return code.let("over_i({})", value);
  const std::complex<double> root = unit_root(k, n);
  return code.let("times({}, Complex({:.17e}, {:.17e}))", value, root.real(), root.imag());
}

/// Inputs k and n - k share their cosines and sines, and so do the outputs.
Names odd_butterfly(Code& code, const Names& x) {
  const std::int64_t n = std::ssize(x);
  Names sums;
  Names differences;
  Names result(n, x[0]);
  for (std::int64_t k = 1; 2 * k < n; ++k) {
    sums.push_back(code.let("{} + {}", x[k], x[n - k]));
    differences.push_back(code.let("{} - {}", x[k], x[n - k]));
    result[0] = code.let("{} + {}", result[0], sums.back());
  }
  for (std::int64_t m = 1; 2 * m < n; ++m) {
    std::string even = x[0];
    std::string odd;
    for (std::int64_t k = 1; 2 * k < n; ++k) {
      const std::complex<double> root = unit_root(k * m, n);
      even += fmt::format(" + {} * {:.17e}", sums[k - 1], root.real());
      odd += fmt::format("{}{} * {:.17e}", k == 1 ? "" : " + ", differences[k - 1], -root.imag());
    }
    even = code.let("{}", even);
    odd = code.let("over_i({})", odd);
    result[m] = code.let("{} + {}", even, odd);
    result[n - m] = code.let("{} - {}", even, odd);
  }
  return result;
}

/// Good and Thomas's order of the inputs leaves no twiddles between two coprime factors.
Names coprime_butterfly(Code& code, const Names& x, std::int64_t parts) {
  const std::int64_t n = std::ssize(x);
  const std::int64_t length = n / parts;
  std::vector<Names> columns(length);
  for (std::int64_t part = 0; part < parts; ++part) {
    Names row;
    for (std::int64_t k = 0; k < length; ++k) row.push_back(x[(part * length + k * parts) % n]);
    row = butterfly(code, row);
    for (std::int64_t k = 0; k < length; ++k) columns[k].push_back(row[k]);
  }
  for (Names& column : columns) column = butterfly(code, column);
  Names result;
  for (std::int64_t k = 0; k < n; ++k) result.push_back(columns[k % length][k % parts]);
  return result;
}

}  // namespace

Names butterfly(Code& code, const Names& x) {
  const std::int64_t n = std::ssize(x);
  if (n == 1) return x;
  if (n == 2) return {code.let("{} + {}", x[0], x[1]), code.let("{} - {}", x[0], x[1])};
  const std::int64_t prime = prime_factors(n).front();
  std::int64_t power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return coprime_butterfly(code, x, power);
  const std::int64_t parts = n % 4 == 0 && n > 4 ? 4 : prime;
  if (parts == n) return odd_butterfly(code, x);

  std::vector<Names> spectra(parts);
  for (std::int64_t k = 0; k < n; ++k) spectra[k % parts].push_back(x[k]);
  for (Names& part : spectra) part = butterfly(code, part);
  Names result(n);
  for (std::int64_t k = 0; k < n / parts; ++k) {
    Names column;
    for (std::int64_t part = 0; part < parts; ++part) {
      column.push_back(rotated(code, spectra[part][k], part * k, n));
    }
    column = butterfly(code, column);
    for (std::int64_t part = 0; part < parts; ++part) result[k + part * (n / parts)] = column[part];
  }
  return result;
}

}  // namespace shoal::gpu
