// Where GPU drivers and WebGPU's limits are known to break a plain kernel.

#include <algorithm>
#include <cmath>

#include "graph/compiled.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

/// Past both a dispatch dimension and the loop count at which old lavapipe stops.
constexpr std::int64_t many = 70001;

/// Small whole numbers, for arrays too large to have twins. Their sums are exact in f32.
int pattern(std::int64_t i) { return static_cast<int>(i % 1009 % 7) - 3; }

template <class T>
Array patterned(const Shape& shape) {
  std::vector<T> values(count_of(shape));
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = static_cast<T>(pattern(i));
  return {values, shape};
}

template <class T>
void expect_each(const Array& array, const std::function<std::int64_t(std::int64_t)>& expected) {
  const std::span<const T> values = array.values<T>();
  for (std::int64_t i = 0; i < array.size(); ++i) {
    if (values[i] != static_cast<T>(expected(i))) {
      FAIL() << "[" << i << "] is " << +values[i] << ", not " << expected(i);
    }
  }
}

std::int64_t total(std::int64_t count, const std::function<std::int64_t(std::int64_t)>& term) {
  std::int64_t sum = 0;
  for (std::int64_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

TEST_P(EachDevice, RemainderOfNegativeIntegers) {
  for (const DType type : {i32, i64}) {
    const Twin x = twin_of({-1, -767, -768, -769, 1, -2147483648.0}, type);
    for (const char* name : {"remainder", "fmod", "floor_divide"}) {
      EXPECT_AGREES(call(name, x, number(768, type)), name);
      EXPECT_AGREES(call(name, x, twin_of({768, -768}, {2, 1}, type)), name);
    }
  }
}

TEST_P(EachDevice, SineOfLargeArguments) {
  for (const double reach : {1e3, 1e5, 1e6}) {
    EXPECT_AGREES(call("sin", sample({4099}, f32, -reach, reach)));
    EXPECT_AGREES(call("cos", sample({4099}, f32, -reach, reach)));
  }
}

TEST_P(EachDevice, SaturatingFunctionsOfLargeArguments) {
  const Twin x = twin_of({11, -11, 45, -45, 89, -89, 1e4, -1e4, 1e20, -1e20, 3e38, -3e38});
  for (const char* name : {"tanh", "gelu", "sigmoid", "erf", "exp", "round", "floor", "isinf"}) {
    EXPECT_AGREES(call(name, x), name);
  }
}

TEST_P(EachDevice, PowerOfANegativeBase) {
  EXPECT_AGREES(
      call("power", twin_of({-2, -1, -0.5, 0}, {4, 1}), twin_of({-3, -2, 0, 1, 2, 3, 4, 31, 0.5})));
}

TEST_P(EachDevice, ComputedNanIsNoticed) {
  const Twin x = twin_of({0, 1, -1});
  EXPECT_AGREES(call("isnan", call("divide", x, x)));
  EXPECT_AGREES(call("isnan", call("sqrt", x)));
  EXPECT_AGREES(call("isinf", call("log", x)));
  const Twin root = call("sqrt", x);
  EXPECT_AGREES(call("not_equal", root, root));
  EXPECT_AGREES(call("relu", matmul(reshape(root, {3, 1}), sample({1, 5}))));
}

TEST_P(EachDevice, PaddingIsNotMultiplied) {
  const Twin x = twin_of({1, 2, 3, INFINITY, 5, 6, 7, 8, 9}, {3, 3});
  EXPECT_AGREES(matmul(x, sample({3, 5}, f32, 1, 2)));
  EXPECT_AGREES(matmul(sample({5, 3}, f32, 1, 2), x));
  EXPECT_AGREES(conv(reshape(x, {1, 1, 9}), sample({2, 1, 3}, f32, 1, 2), {{}, {}, {1}, {1}}));
}

TEST_P(EachDevice, MoreElementsThanOneDispatchDimension) {
  constexpr std::int64_t count = many * 256 * 4 + 3;
  expect_each<std::int8_t>(patterned<std::int8_t>({count}) + 1,
                           [](std::int64_t i) { return pattern(i) + 1; });
  const Array x = patterned<float>({many, 257});
  expect_each<float>(transpose(x) * 2,
                     [](std::int64_t i) { return 2 * pattern(i % many * 257 + i / many); });
  expect_each<float>(take(x, arange(many - 1, -1, -1), 0),
                     [](std::int64_t i) { return pattern((many - 1 - i / 257) * 257 + i % 257); });
  expect_each<float>(shoal::concatenate({slice(x, 0, 0, 5), slice(x, 0, 5, {})}), pattern);
}

TEST_P(EachDevice, MoreRowsThanOneDispatchDimension) {
  EXPECT_AGREES(reduce("sum", sample({many, 5}), {1}));
  EXPECT_AGREES(softmax(sample({many, 3}), 1));
  EXPECT_AGREES(layer_norm(sample({many, 3}), sample({3}), sample({3})));
  EXPECT_AGREES(matmul(sample({many, 1, 2}), sample({many, 2, 2})));
  EXPECT_AGREES(conv(sample({many, 2, 3}), sample({2, 2, 2})));
  EXPECT_AGREES(conv(sample({1, 2, many, 2}), sample({2, 1, 2, 2}), {}, 2));
  EXPECT_AGREES(conv(sample({1, many, 2}), sample({2 * many, 1, 2}), {}, many));
  EXPECT_AGREES(max_pool(sample({many, 1, 3}), {2}));
}

TEST_P(EachDevice, LoopsOfMoreThan65535Steps) {
  constexpr std::int64_t count = many * 257;
  const Array x = abs(patterned<float>({many, 257})) - 1;
  const auto at = [](std::int64_t i) { return std::abs(pattern(i)) - 1; };
  expect_each<float>(sum(x), [&](std::int64_t) { return total(count, at); });
  const auto column_sum = [&](std::int64_t column) {
    return total(many, [&](std::int64_t row) { return at(row * 257 + column); });
  };
  expect_each<float>(sum(x, Axes{0}), column_sum);
  expect_each<float>(matmul(ones({many}), x), column_sum);
  expect_each<float>(matmul(transpose(x), ones({many, 2})),
                     [&](std::int64_t i) { return column_sum(i / 2); });
  expect_each<float>(matmul(reshape(x, {count}), ones({count})),
                     [&](std::int64_t) { return total(count, at); });
}

TEST_P(EachDevice, WindowsAndRowsOfMoreThan65535Elements) {
  EXPECT_AGREES(conv(sample({1, 1, many + 2}), sample({2, 1, many})));
  EXPECT_AGREES(conv(sample({1, 2, 270, 271}), sample({2, 1, 270, 270}), {}, 2));
  EXPECT_AGREES(conv(sample({1, 8000, 3, 4}), sample({3, 8000, 3, 3})));
  EXPECT_AGREES(average_pool(sample({1, 2, 300, 301}), {300, 300}));
  for (const std::int64_t length : {1 << 18, 300007}) {
    EXPECT_AGREES(softmax(sample({2, length}), 1));
    EXPECT_AGREES(layer_norm(sample({2, length}), sample({length}), sample({length})));
  }
}

TEST_P(EachDevice, MoreInputsThanBindings) {
  std::vector<Twin> parts;
  parts.reserve(70);
  for (int i = 0; i < 70; ++i) parts.push_back(sample({3, 5}));
  EXPECT_AGREES(concatenate(parts, 1));
  for (Twin sum : {sample({3, 5}), matmul(sample({3, 4}), sample({4, 5}))}) {
    for (const Twin& part : parts) sum = sum + part;
    EXPECT_AGREES(sum);
  }
}

TEST_P(EachDevice, OneBufferIsReadTwiceAndThenFree) {
  const auto halves = [](const Twin& x) { return stride(x, 0, 0, 64) * stride(x, 0, 64, 64); };
  const auto mirrored = [](const Twin& x) { return x + transpose(x, {1, 0}); };
  const auto squared = [](const Twin& x) { return matmul(x, x) + x; };
  EXPECT_AGREES(squared(mirrored(halves(softmax(sample({128, 64}), 1)))));
}

TEST_P(EachDevice, WeightsLargerThanOneBinding) {
  constexpr std::int64_t rows = 50257;
  constexpr std::int64_t width = 768;
  const Array table = constant(patterned<float>({rows, width}));
  const std::vector<std::int64_t> picks = {0, rows - 1, 43690, 43691, 25000};
  expect_each<float>(take(table, Array(picks, {5}), 0),
                     [&](std::int64_t i) { return pattern(picks[i / width] * width + i % width); });
  expect_each<float>(matmul(patterned<float>({1, width}), transpose(table)), [](std::int64_t row) {
    return total(width, [&](std::int64_t k) { return pattern(k) * pattern(row * width + k); });
  });
}

TEST_P(GpuOnly, AnArrayPastTheLimitIsRefused) {
  const std::int64_t rows = current_device().info().max_array_bytes / 4096 + 1;
  const Array huge = broadcast_to(sample({1024}).array, {rows, 1024}) + patterned<float>({rows, 1});
  EXPECT_THROW(eval({huge}), Unsupported);
  EXPECT_AGREES(sample({5}) + sample({5}));
}

TEST_P(GpuOnly, FallbacksAreCountedAndProfiled) {
  // Pooling has no shader for f64, whatever the adapter's features.
  const Array pooled = max_pool(Array(std::vector{1.0, 3.0, 2.0, 0.5}, {1, 1, 4}), {2});
  const Array y = astype(pooled, f32) * 2;
  const std::int64_t before = counters().cpu_fallbacks;
  start_profile();
  EXPECT_EQ(y.to_vector<float>(), (std::vector<float>{6, 6, 4}));
  const std::vector<KernelTime> kernels = stop_profile();
  const auto on_cpu = std::ranges::count(kernels, std::string("cpu"), &KernelTime::device);
  EXPECT_GT(on_cpu, 0);
  EXPECT_EQ(counters().cpu_fallbacks - before, on_cpu);
}

}  // namespace
}  // namespace shoal::test
