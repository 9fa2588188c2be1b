#include <algorithm>
#include <cmath>

#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

constexpr std::array all_types = {boolean, i8, u8, i16, u16, i32, u32, i64, f16, f32, f64};

/// Multiples of `step` in [low, high], so that ties, zeros and whole quotients all occur.
Twin on_grid(const Shape& shape, DType dtype, double low, double high, double step) {
  std::vector<double> values = sample(shape, f32, low, high).values;
  for (double& value : values) value = std::round(value / step) * step;
  return twin_of(values, shape, dtype);
}

/// Before a function of floats, any integer becomes f32 alike. One type stands for the others.
bool only_converts(Result result, DType dtype) {
  return result == Result::floating && !is_floating(dtype) && dtype != i32;
}

TEST_P(EachType, UnaryFunctions) {
  for (const UnaryFunction& f : unary_functions()) {
    if ((dtype == boolean && f.name == "negative") || only_converts(f.result, dtype)) continue;
    EXPECT_AGREES(call(f.name, sample({7, 149}, dtype, f.low, f.high)), f.name);
  }
}

TEST_P(EachType, BinaryFunctions) {
  for (const BinaryFunction& f : binary_functions()) {
    if ((dtype == boolean && f.name == "subtract") || only_converts(f.result, dtype)) continue;
    const bool power = f.name == "power";
    const Twin a = on_grid({7, 149}, dtype, power ? -5 : -40, power ? 5 : 40, 0.125);
    const Twin b = on_grid({7, 149}, dtype, power && !is_floating(dtype) ? 0 : -6, 6, 0.25);
    EXPECT_AGREES(call(f.name, a, b), f.name);
  }
}

TEST_P(EachFloat, UnaryFunctionsOfSpecialValues) {
  const Twin x = twin_of({0,  -0.0, 0.5, -0.5, 1,   -1,   1.5,  2.5,   -2.5, 1e-3, -1e-3,
                          15, -15,  50,  -50,  100, -100, 1000, -1000, inf,  -inf, nan},
                         dtype);
  for (const UnaryFunction& f : unary_functions()) {
    // gelu(-inf) is 0 by its limit and NaN by its formula.
    if (f.name != "gelu") EXPECT_AGREES(call(f.name, x), f.name);
  }
  EXPECT_AGREES(call("gelu", twin_of({0, 15, -15, 1000, -1000, inf, nan}, dtype)));
}

TEST_P(EachDevice, FormulasHoldNearZeroAndNearOverflow) {
  for (const char* name : {"expm1", "log1p", "arcsin", "sinh", "arcsinh", "arctanh", "nn::selu"}) {
    EXPECT_AGREES(call(name, twin_of({1e-20, -1e-20, 3e-8, -3e-8, 1e-4})), name);
  }
  for (const char* name : {"arcsinh", "arccosh"}) {
    EXPECT_AGREES(call(name, twin_of({1e9, 2e9, 1e20, 3e38, -1e9, -3e38})), name);
  }
  for (const char* name : {"sinh", "cosh"}) EXPECT_AGREES(call(name, twin_of({89.2, -89.2})), name);
}

TEST_P(EachInteger, BitwiseFunctions) {
  const auto exact = [](const Array& x) { return x.to_vector<std::int64_t>(); };
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const bool is_signed = dtype != u8 && dtype != u16 && dtype != u32;
  const auto wrapped = [&](std::uint64_t value) {
    value <<= 64 - bits;
    return is_signed ? static_cast<std::int64_t>(value) >> (64 - bits)
                     : static_cast<std::int64_t>(value >> (64 - bits));
  };
  const Array a = sample({300}, dtype, -0x1p62, 0x1p62).array;
  const Array b = sample({300}, dtype, -0x1p52, 0x1p52).array;
  const Array counts = sample({300}, dtype, -2, bits + 2).array;
  const auto expect_each = [&](const Array& result, const Array& second, const auto& reference) {
    Shape expected = exact(a);
    std::ranges::transform(expected, exact(second), expected.begin(),
                           [&](auto left, auto right) { return wrapped(reference(left, right)); });
    EXPECT_EQ(result.dtype(), dtype);
    EXPECT_EQ(exact(result), expected);
  };
  const auto in_range = [&](std::int64_t count) { return count >= 0 && count < bits; };
  expect_each(bitwise_and(a, b), b, std::bit_and());
  expect_each(bitwise_or(a, b), b, std::bit_or());
  expect_each(bitwise_xor(a, b), b, std::bit_xor());
  expect_each(bitwise_not(a), b, [](auto left, auto /*right*/) { return ~left; });
  expect_each(left_shift(a, counts), counts,
              [&](auto left, auto count) { return in_range(count) ? left << count : 0; });
  expect_each(right_shift(a, counts), counts,
              [&](auto left, auto count) { return left >> (in_range(count) ? count : 63); });
}

TEST_P(EachFloat, BinaryFunctionsOfSpecialValues) {
  const Twin x = twin_of({0, 1, -1, 0.5, -2, 3, inf, -inf, nan}, dtype);
  for (const BinaryFunction& f : binary_functions()) {
    if (f.name == "floor_divide") continue;
    EXPECT_AGREES(call(f.name, reshape(x, {9, 1}), x), f.name);
  }
  EXPECT_AGREES(call("floor_divide", twin_of({1, -1, 0, nan, 1, 1}, dtype),
                     twin_of({0, 0, 0, 1, nan, inf}, dtype)));
}

TEST_P(EachType, Casts) {
  for (const DType target : all_types) {
    const std::string label(name_of(target));
    EXPECT_AGREES(astype(sample({1031}, dtype, -300, 300), target), label);
    EXPECT_AGREES(astype(sample({1031}, dtype, -1e11, 1e11), target), label);
  }
}

TEST_P(EachFloat, CastsSaturate) {
  const Twin x = twin_of({nan, inf, -inf, 1e30, -1e30, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 255.9, 256,
                          -128.9, -0.9, 65504, 65519, 65520, 2049, 2051},
                         dtype);
  for (const DType target : all_types)
    EXPECT_AGREES(astype(x, target), std::string(name_of(target)));
}

TEST_P(EachType, Promotion) {
  for (const DType other : all_types) {
    EXPECT_AGREES(sample({67}, dtype, -999, 999) + sample({67}, other, -999, 999),
                  std::string(name_of(other)));
  }
}

TEST_P(EachType, OddEmptyAndScalarShapes) {
  for (const Shape& shape : std::vector<Shape>{{},
                                               {0},
                                               {3, 0, 2},
                                               {1},
                                               {2},
                                               {3},
                                               {5},
                                               {3, 3},
                                               {257},
                                               {70001},
                                               {2, 1, 3, 1, 2, 3, 2, 3}}) {
    EXPECT_AGREES(call("maximum", sample(shape, dtype), sample(shape, dtype)));
  }
}

TEST_P(EachType, ViewsAsOperands) {
  for (const Twin& view : sample_views({3, 5, 7}, dtype)) {
    EXPECT_AGREES(view + sample({3, 5, 7}, dtype));
  }
}

TEST_P(EachDevice, Broadcasting) {
  const std::vector<std::pair<Shape, Shape>> pairs = {
      {{5, 1}, {7}},       {{}, {9, 4}},         {{2, 16, 9, 12}, {16, 1, 1}},
      {{33, 64}, {64}},    {{33, 64}, {33, 1}},  {{4, 1, 6, 1}, {3, 1, 5}},
      {{0, 1}, {1, 4}},    {{3, 20011}, {3, 1}}, {{2, 1, 2, 1, 2, 1, 2, 1}, {3, 1, 3, 1, 3, 1, 3}},
      {{20011, 3}, {1, 3}}};
  for (const auto& [a, b] : pairs) EXPECT_AGREES(sample(a) - sample(b), text_of(a));
  for (const Twin& a : sample_views({36, 68})) {
    for (const Twin& b : sample_views({36, 68})) EXPECT_AGREES(a - b);
  }
}

TEST_P(EachType, WhereAndClip) {
  EXPECT_AGREES(where(sample({5, 1, 7}, boolean), sample({3, 7}, dtype), sample({}, dtype)));
  EXPECT_AGREES(where(sample({33}, dtype, -1, 1), sample({33}), number(-inf)));
  EXPECT_AGREES(clip(sample({9, 7}, dtype), sample({7}, dtype), sample({9, 1}, dtype)));
}

TEST_P(EachDevice, NumbersTakeTheArraysType) {
  EXPECT_AGREES(sample({33}, u8) + number(200, u8));
  EXPECT_AGREES(number(3, i8) * sample({33}, i8));
  EXPECT_AGREES(sample({33}, f16) * number(0.5, f16));
  EXPECT_AGREES(sample({33}, u8) * number(0.5));
  EXPECT_AGREES(sample({33}, i64) + number(0x1p40, i64));
  for (const double exponent : {2.0, 3.0, 0.5, -1.0, 0.0}) {
    EXPECT_AGREES(call("power", sample({33}), number(exponent)));
  }
  EXPECT_AGREES(sample({33}, f64) * number(0.1, f64));
  const Array x = twin_of({1, 2}).array;
  EXPECT_EQ(read(-(x + 1) * 2 / 4 - 1), (std::vector<double>{-2, -2.5}));
}

TEST_P(EachType, FusedCastsKeepTheirRounding) {
  EXPECT_AGREES(astype(astype(sample({259}, f32, -300, 300), dtype), f32) * number(0.5));
  const Twin x = sample({259}, dtype, -200, 200);
  EXPECT_AGREES(call("less", x * x, x));
}

TEST_P(EachDevice, AChainIsOneLaunch) {
  const Twin x = sample({37, 41});
  const Twin y = call("tanh", x * sample({41}) + number(0.5)) * call("sigmoid", x) - x;
  const std::int64_t before = counters().launches;
  EXPECT_AGREES(y);
  EXPECT_EQ(counters().launches - before, 1);
}

// Past 2^53 a double is no reference, so these compare whole numbers.
TEST_P(EachInteger, ExtremeValuesAreExact) {
  using Wide = __int128;
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const auto wrapped = [&](Wide value) -> Wide {
    const Wide top = static_cast<Wide>(static_cast<unsigned __int128>(value) << (128 - bits));
    const bool is_unsigned = dtype == u8 || dtype == u16 || dtype == u32;
    return is_unsigned ? value & ((Wide{1} << bits) - 1) : top >> (128 - bits);
  };
  const Wide half = Wide{1} << (bits - 1);
  std::vector<std::int64_t> values;
  for (const Wide value : std::initializer_list<Wide>{
           0, 1, -1, 2, 7, -768, half, half - 1, half + 1, 0x7fffffff, 0x80000000, 0xffffffff,
           0x100000000, -0x100000001, 0x123456789abcdef, -0x3edcba9876543211}) {
    values.push_back(static_cast<std::int64_t>(wrapped(value)));
  }
  const Array right = astype(Array(values, {16}), dtype);
  const Array left = reshape(right, {16, 1});
  const auto check = [&](const char* name, const Array& result, Wide (*reference)(Wide, Wide)) {
    const std::vector<std::int64_t> actual = result.to_vector<std::int64_t>();
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const auto [a, b] = std::pair(values[i / 16], values[i % 16]);
      ASSERT_EQ(actual[i], static_cast<std::int64_t>(wrapped(reference(a, b))))
          << name << " of " << a << " and " << b;
    }
  };
#define CHECK(name, formula) \
  check(#name, name(left, right), [](Wide a, Wide b) -> Wide { return formula; })
  CHECK(add, a + b);
  CHECK(subtract, a - b);
  CHECK(multiply, a * b);
  CHECK(floor_divide, b == 0 ? 0 : (a - (a % b + b) % b) / b);
  CHECK(remainder, b == 0 ? 0 : (a % b + b) % b);
  CHECK(fmod, b == 0 ? 0 : a % b);
  CHECK(maximum, std::max(a, b));
  CHECK(minimum, std::min(a, b));
  CHECK(equal, a == b);
  CHECK(less, a < b);
  CHECK(greater_equal, a >= b);
  CHECK(logical_and, a != 0 && b != 0);
#undef CHECK
  check("abs", abs(left) - right, [](Wide a, Wide b) { return (a < 0 ? -a : a) - b; });
  check("sign", sign(left) * -right, [](Wide a, Wide b) { return a == 0 ? 0 : (a < 0 ? b : -b); });
}

TEST_P(EachDevice, WideIntegersKeepTheirUpperHalf) {
  const Twin x = sample({5, 67}, i64, -0x1p44, 0x1p44);
  for (const char* name : {"sum", "max", "min", "argmax"})
    EXPECT_AGREES(reduce(name, x, {1}), name);
  EXPECT_AGREES(reduce("prod", sample({9, 4}, i64, -4000, 4000), {1}));
  EXPECT_AGREES(call("power", sample({33}, i64, -9, 9), sample({33}, i64, 10, 15)));
  EXPECT_AGREES(take(transpose(x, {1, 0}), sample({9}, i64, -67, 66), 0));
  EXPECT_AGREES(concatenate({x, where(sample({67}, boolean), x, number(-0x1p50, i64))}, 1));
  EXPECT_AGREES(matmul(x, sample({67, 3}, i64, -3, 3)));
}

}  // namespace
}  // namespace shoal::test
