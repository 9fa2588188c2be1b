#include <algorithm>
#include <cmath>
#include <numeric>

#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

bool sorts_before(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

/// `x` is [rows, length].
void expect_top_k(const Twin& x, std::int64_t count, bool largest) {
  SCOPED_TRACE(text_of(x.shape) + " " + std::to_string(count));
  const std::int64_t length = x.shape[1];
  const auto [values, places] = top_k(x.array, count, 1, largest);
  Twin expected_values{values, {x.shape[0], count}, x.dtype};
  Twin expected_places{places, {x.shape[0], count}, i64};
  for (std::int64_t row = 0; row < x.shape[0]; ++row) {
    const auto at = [&](std::int64_t place) { return x.values[row * length + place]; };
    Shape order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](auto a, auto b) {
      return largest ? sorts_before(at(b), at(a)) : sorts_before(at(a), at(b));
    });
    for (const std::int64_t place : std::span(order).first(count)) {
      expected_values.push(at(place), 0);
      expected_places.push(static_cast<double>(place), 0);
    }
  }
  const std::int64_t fallbacks = counters().cpu_fallbacks;
  EXPECT_AGREES(expected_values);
  EXPECT_AGREES(expected_places);
  EXPECT_EQ(counters().cpu_fallbacks, fallbacks);
}

TEST_P(EachType, SortsStably) {
  for (const bool largest : {false, true}) {
    expect_top_k(sample({3, 700}, dtype, -1e12, 1e12), 700, largest);
    expect_top_k(sample({3, 700}, dtype, -3, 3), 700, largest);
  }
}

TEST_P(EachFloat, SortsSpecialValues) {
  const Twin x =
      twin_of({nan, 0, -inf, -0.0, 1, -nan, inf, 0, -1, nan, 1e-4, -1e-4}, {1, 12}, dtype);
  for (const bool largest : {false, true}) expect_top_k(x, 12, largest);
}

TEST_P(EachDevice, TopKOfAnyLength) {
  for (const std::int64_t length : {1, 2, 3, 63, 64, 255, 256, 257, 512, 513, 1025, 20011}) {
    const Twin x = sample({length < 1000 ? 37 : 2, length}, i32, -500, 500);
    for (const std::int64_t count : {0L, 1L, 5L, 300L, length}) {
      if (count <= length) expect_top_k(x, count, count % 2 == 0);
    }
  }
  for (const Twin& view : sample_views({5, 9})) expect_top_k(view, 4, true);
  expect_top_k(sample({0, 3}), 2, true);
  EXPECT_ERROR(top_k(zeros({3}), 4), "top_k", "[3]");
}

TEST_P(EachDevice, SortsAlongAnyAxis) {
  const Array x = twin_of({3, 1, 2, 0, 1, 5}, {2, 3}).array;
  EXPECT_EQ(read(sort(x, 0)), (std::vector<double>{0, 1, 2, 3, 1, 5}));
  EXPECT_EQ(read(argsort(x, 0)), (std::vector<double>{1, 0, 0, 0, 1, 1}));
  EXPECT_EQ(read(argsort(x)), (std::vector<double>{1, 2, 0, 0, 1, 2}));
}

}  // namespace
}  // namespace shoal::test
