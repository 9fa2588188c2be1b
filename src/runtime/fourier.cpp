#include "runtime/fourier.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "base/shape.h"

namespace shoal {

std::complex<double> unit_root(std::int64_t k, std::int64_t n) {
  // In units of a quarter turn over n: whole quarters, and a rest within an eighth of a turn.
  const std::int64_t angle = 4 * ((k % n + n) % n);
  const std::int64_t quarters = (2 * angle + n) / (2 * n);
  const double rest =
      std::numbers::pi / 2 * (static_cast<double>(angle - quarters * n) / static_cast<double>(n));
  const double c = std::cos(rest);
  const double s = std::sin(rest);
  switch (quarters % 4) {
    case 0:
      return {c, -s};
    case 1:
      return {-s, -c};
    case 2:
      return {-c, s};
    default:
      return {s, c};
  }
}

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> factors;
  for (std::int64_t prime = 2; prime * prime <= n; ++prime) {
    for (; n % prime == 0; n /= prime) factors.push_back(prime);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

std::int64_t convolution_length(std::int64_t least) {
  // A power of two times 4, 5, 6 or 7.
  const auto unit =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(least)) / 4);
  return round_up(least, std::max<std::int64_t>(unit, 1));
}

std::vector<std::uint32_t> generator_powers(std::int64_t n) {
  std::vector<std::uint32_t> powers;
  for (std::int64_t generator = 1; std::ssize(powers) != n - 1; ++generator) {
    powers = {1};
    for (std::int64_t power = generator; power != 1; power = power * generator % n) {
      powers.push_back(static_cast<std::uint32_t>(power));
    }
  }
  return powers;
}

}  // namespace shoal
