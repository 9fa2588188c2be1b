// Complex arrays, against std::complex.

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/dtype.h"
#include "fourier_reference.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

constexpr Exact i(0, 1);

/// Compares `function` of two [3, 4] arrays with `exact` of each pair of their elements.
void check_pairs(DType a_type, DType b_type, DType result_type,
                 const std::function<Array(const Array&, const Array&)>& function,
                 const std::function<Exact(Exact, Exact)>& exact,
                 std::source_location place = std::source_location::current()) {
  const Array a = array_of(noise(12, a_type, 1), {3, 4}, a_type);
  const Array b = array_of(noise(12, b_type, 2), {3, 4}, b_type);
  Signal expected(12);
  std::ranges::transform(signal_of(a), signal_of(b), expected.begin(), exact);
  expect_close(function(a, b), expected, {3, 4}, result_type, place);
}

class Complex : public testing::Test {
  const DeviceScope scope_{Device::open("cpu")};
};

Array counting(const Shape& shape) {
  Signal values;
  for (std::int64_t k = 0; k < count_of(shape); ++k) values.emplace_back(k, -k);
  return array_of(values, shape, complex64);
}

/// Expects the elements of `counting` at `positions`.
void expect_picks(const Array& x, const std::vector<int>& positions) {
  Signal expected;
  for (const int k : positions) expected.emplace_back(k, -k);
  EXPECT_EQ(signal_of(x), expected);
}

TEST_P(EachDevice, ComplexArithmetic) {
  const DType type = complex64;
  check_pairs(type, type, type, multiply, std::multiplies());
  check_pairs(type, type, type, divide, std::divides());
  check_pairs(
      type, f32, type, [](auto a, auto b) { return conj(exp(a)) - b; },
      [](Exact a, Exact b) { return std::conj(std::exp(a)) - b; });
  check_pairs(
      type, type, f32, [](auto a, auto b) { return abs(a) + imag(b); },
      [](Exact a, Exact b) { return std::abs(a) + b.imag(); });
}

TEST_F(Complex, MixesWithRealsAndNumbers) {
  for (const auto& [a, b] : {std::pair{complex64, f32},
                             {f32, complex64},
                             {complex64, f64},
                             {complex128, complex64},
                             {f32, complex128}}) {
    const DType result = is_double(a) || is_double(b) ? complex128 : complex64;
    check_pairs(a, b, result, add, std::plus());
    check_pairs(a, b, result, subtract, std::minus());
    check_pairs(a, b, result, multiply, std::multiplies());
    check_pairs(a, b, result, divide, std::divides());
  }
  check_pairs(
      complex128, f64, complex128, [](auto a, auto) { return 0.1 * -a + 1 / a; },
      [](Exact a, Exact) { return 0.1L * -a + 1.0L / a; });
  check_pairs(f64, f32, complex128, complex, [](Exact a, Exact b) { return a + i * b; });
  check_pairs(
      f64, f64, complex128, [](auto a, auto) { return complex(0.1, a); },
      [](Exact a, Exact) { return 0.1L + i * a; });
  check_pairs(
      complex64, f32, complex64, [](auto a, auto b) { return where(less(b, 0), a, b); },
      [](Exact a, Exact b) { return b.real() < 0 ? a : b; });
}

TEST_P(EachDevice, ComplexExtremesNeitherOverflowNorVanish) {
  for (const long double size : {1e30L, 1e-30L}) {
    const Array x = array_of({Exact(3, 4) * size, 0}, {2}, complex64);
    const Array y = array_of({Exact(4, -3) * size, size}, {2}, complex64);
    expect_close(abs(x), {5 * size, 0}, {2}, f32);
    expect_close(x / y, {i, 0}, {2}, complex64);
  }
}

TEST_F(Complex, InfinitiesAndNaN) {
  constexpr long double inf = std::numeric_limits<long double>::infinity();
  constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();
  const Array x = array_of({{1, -inf}, {nan, 0}, {inf, inf}, {inf, nan}, {0, 0}}, {5}, complex64);
  const auto flags = [](const Array& array) { return array.to_vector<int>(); };
  EXPECT_EQ(flags(isinf(x)), (std::vector{1, 0, 1, 1, 0}));
  EXPECT_EQ(flags(isnan(x)), (std::vector{0, 1, 0, 1, 0}));
  EXPECT_EQ(flags(equal(x, x)), (std::vector{1, 0, 1, 0, 1}));
  EXPECT_EQ(flags(astype(x, boolean)), (std::vector{1, 1, 1, 1, 0}));
  EXPECT_EQ(flags(isinf(abs(x))), flags(isinf(x)));
  EXPECT_EQ(signal_of(exp(complex(1000, 0))), Signal{inf});
  EXPECT_EQ(signal_of(complex(1, -2) / complex(0, 0)), (Signal{{inf, -inf}}));
}

TEST_P(EachDevice, ComplexViewsAndIndexing) {
  const Array x = counting({2, 3});
  expect_picks(reshape(transpose(x), {6}), {0, 3, 1, 4, 2, 5});
  expect_picks(slice(x, 1, {}, {}, -2), {2, 0, 5, 3});
  expect_picks(shoal::concatenate({slice(x, 1, 2, 3), x}, -1), {2, 0, 1, 2, 5, 3, 4, 5});
  expect_picks(take(x, Array(std::vector{-1, 0}, {2}), -1), {2, 0, 5, 3});
}

TEST_F(Complex, PartsAndPadding) {
  const Array x = counting({2, 3});
  expect_picks(broadcast_to(slice(x, 1, 1, 2), {2, 2}), {1, 1, 4, 4});
  expect_picks(pad(x, {0, 1}, {0, 0}), {0, 0, 1, 2, 0, 3, 4, 5});
  expect_picks(pad(x, {0, 0}, {0, 1}, PadMode::reflect), {0, 1, 2, 1, 3, 4, 5, 4});
  expect_picks(astype(transpose(x), complex128), {0, 3, 1, 4, 2, 5});
  expect_picks(complex(real(x), imag(x)), {0, 1, 2, 3, 4, 5});
  expect_picks(x + zeros({2, 1}, complex64), {0, 1, 2, 3, 4, 5});
  expect_picks(counting({0, 3}) * counting({3}), {});
  EXPECT_EQ(imag(transpose(x)).to_vector<int>(), (std::vector{0, -3, -1, -4, -2, -5}));
  EXPECT_EQ(slice(counting({3}), 0, 2, 3).item<std::complex<double>>(), std::complex(2.0, -2.0));
}

TEST_F(Complex, SumsAndProducts) {
  const Array x = counting({2, 3});
  expect_picks(sum(x), {15});
  expect_picks(sum(x, Axes{0}), {3, 5, 7});
  expect_picks(mean(x, Axes{-1}), {1, 4});
  expect_picks(matmul(x, ones({3})), {3, 12});
  expect_picks(matmul(ones({2}), x), {3, 5, 7});
  // (1 - i)² = -2i
  expect_close(matmul(x, transpose(x)), {-10.0L * i, -28.0L * i, -28.0L * i, -100.0L * i}, {2, 2},
               complex64);
}

TEST_F(Complex, WhatIsNotDefinedIsRefused) {
  const Array x = counting({2, 3});
  EXPECT_ERROR(erf(x), "erf", "complex");
  EXPECT_ERROR(less(x, 1), "less", "complex");
  EXPECT_ERROR(max(x), "max", "complex");
  EXPECT_ERROR(astype(x, f32), "f32", "complex");
  EXPECT_ERROR(softmax(x), "complex");
  EXPECT_ERROR(x * counting({2}), "[2, 3] and [2]");
  EXPECT_ERROR(where(ones({2}), x, x), "where", "[2] and [2, 3]");
}

}  // namespace
}  // namespace shoal::test
