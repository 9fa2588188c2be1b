// Matmul, convolution and pooling.

#include <algorithm>
#include <array>
#include <cmath>

#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

/// Checks what models put after a product. `along_channels` is the shape of its bias.
void expect_epilogues(const std::function<Twin()>& product, const Shape& along_channels,
                      const std::string& label) {
  const Shape shape = product().shape;
  const Twin bias = constant(sample(along_channels));
  EXPECT_AGREES(call("relu", product() + bias), label);
  EXPECT_AGREES(call("gelu", product() * sample(along_channels) + bias) + sample(shape), label);
  EXPECT_AGREES(where(sample({shape.back()}, boolean), product() * number(0.25), number(-9)),
                label);
}

// Rows, inner size, columns.
constexpr auto matmul_sizes = std::to_array<std::array<std::int64_t, 3>>({
    {1, 1, 1},        {2, 3, 5},      {7, 1, 9},       {17, 33, 15},    {64, 64, 64},
    {65, 127, 129},   {130, 5, 131},  {1, 768, 512},   {1, 1031, 259},  {1, 5, 20011},
    {259, 517, 1},    {3, 384, 1536}, {8, 4096, 8},    {1, 70001, 1},   {5, 70001, 3},
    {40, 2053, 24},   {5003, 7, 3},   {4099, 37, 131}, {4096, 64, 512}, {2100, 20, 2100},
    {256, 1536, 384}, {0, 4, 3},      {4, 0, 3},       {4, 3, 0},
});

TEST_P(EachDevice, MatmulSizes) {
  for (const auto& [m, k, n] : matmul_sizes) {
    EXPECT_AGREES(matmul(sample({m, k}), sample({k, n})), text_of({m, k, n}));
  }
}

TEST_P(EachDevice, MatmulSizesWithConstantWeights) {
  for (const auto& [m, k, n] : matmul_sizes) {
    EXPECT_AGREES(matmul(sample({m, k}), constant(sample({k, n}))), text_of({m, k, n}));
  }
}

TEST_P(EachDevice, MatmulSizesWithTransposedOperands) {
  for (const auto& [m, k, n] : matmul_sizes) {
    EXPECT_AGREES(matmul(transpose(sample({k, m}), {1, 0}), transpose(sample({n, k}), {1, 0})),
                  text_of({m, k, n}));
  }
}

TEST_P(EachType, Matmul) {
  EXPECT_AGREES(matmul(sample({2, 13, 301}, dtype), sample({301, 9}, dtype)));
  EXPECT_AGREES(matmul(sample({7}, dtype), sample({7}, dtype)));
}

TEST_P(EachDevice, MatmulBatches) {
  const std::vector<std::pair<Shape, Shape>> pairs = {{{33}, {33, 5}},
                                                      {{5, 33}, {33}},
                                                      {{33}, {4, 33, 5}},
                                                      {{4, 5, 33}, {33}},
                                                      {{3, 17, 9}, {3, 9, 21}},
                                                      {{17, 9}, {3, 9, 21}},
                                                      {{3, 1, 40}, {3, 40, 70}},
                                                      {{2, 1, 5, 7}, {3, 7, 4}},
                                                      {{0, 5, 7}, {1, 7, 4}},
                                                      {{2, 12, 67, 32}, {2, 12, 32, 67}},
                                                      {{2, 3, 9001}, {2, 9001, 4}},
                                                      {{2, 1, 3, 1, 4, 5}, {1, 3, 1, 2, 5, 6}}};
  for (const auto& [a, b] : pairs) {
    EXPECT_AGREES(matmul(sample(a), sample(b)), text_of(a));
    EXPECT_AGREES(matmul(sample(a), constant(sample(b))), text_of(a));
    EXPECT_AGREES(matmul(constant(sample(a)), sample(b)), text_of(a));
  }
}

TEST_P(EachDevice, MatmulOfViews) {
  for (const std::int64_t rows : {1, 20}) {
    for (const Twin& a : sample_views({rows, 12})) {
      for (const Twin& b : sample_views({12, 36})) EXPECT_AGREES(matmul(a, b));
    }
  }
  for (const Twin& b : sample_views({2, 7, 9})) {
    EXPECT_AGREES(matmul(transpose(b, {0, 2, 1}), b));
    EXPECT_AGREES(matmul(sample({5, 7}), constant(b)));
  }
}

TEST_P(EachDevice, MatmulEpilogues) {
  for (const Shape& a : std::vector<Shape>{{1, 300}, {2, 9001}, {3, 37, 20}, {4099, 20}}) {
    for (const std::int64_t columns : {3, 132}) {
      expect_epilogues([&] { return matmul(sample(a), constant(sample({a.back(), columns}))); },
                       {columns}, text_of(a));
    }
  }
}

// Only outputs this large get a GPU's large tile, which reads a bias or a residual by a shortcut.
TEST_P(EachDevice, EpiloguesOfLargeTiles) {
  const auto product = [](std::int64_t depth) {
    return matmul(sample({3, 1367, depth}), constant(sample({depth, 380})));
  };
  EXPECT_AGREES(call("relu", product(32) + constant(sample({380})) + sample({3, 1367, 380})));
  EXPECT_AGREES(product(12) + sample({1367, 380}));
}

// These fill a GPU best with its medium tile: whole, ragged in every way, and with a split depth.
TEST_P(GpuOnly, MediumTiles) {
  const auto product = [](std::int64_t depth, std::int64_t columns) {
    return matmul(sample({701, depth}), constant(sample({depth, columns})));
  };
  EXPECT_AGREES(product(256, 1500) + constant(sample({1500})) + sample({701, 1500}));
  EXPECT_AGREES(call("gelu", product(259, 1499) + constant(sample({1499}))));
  EXPECT_AGREES(product(1020, 380));
}

TEST_P(EachType, EpiloguesOfAnotherType) {
  // Small whole numbers make the product exact, so that the cast has one right answer.
  const auto whole = [](const Shape& shape) {
    return twin_of(sample(shape, i8, -4, 4).values, shape);
  };
  const auto exact = [](Twin x) {
    std::ranges::fill(x.errors, 0);
    return x;
  };
  EXPECT_AGREES(astype(exact(matmul(whole({13, 9}), whole({9, 7}))), dtype));
  EXPECT_AGREES(astype(exact(conv(whole({1, 3, 9}), whole({3, 1, 3}), {}, 3)), dtype));
  EXPECT_AGREES(matmul(sample({13, 9}), sample({9, 7})) + sample({13, 1}, dtype, -9, 9));
}

TEST_P(EachDevice, AttentionFromProducts) {
  const auto heads = [] {
    return transpose(reshape(sample({2, 19, 24}), {2, 19, 3, 8}), {0, 2, 1, 3});
  };
  const Twin scores =
      matmul(heads(), transpose(heads(), {0, 1, 3, 2})) * number(0.35) + sample({2, 1, 1, 19});
  EXPECT_AGREES(reshape(transpose(matmul(softmax(scores, 3), heads()), {0, 2, 1, 3}), {2, 19, 24}));
}

TEST_P(EachDevice, BiasActivationAndResidualJoinTheProduct) {
  const Twin residual = sample({40, 24});
  const Twin y = call("relu", matmul(sample({40, 16}), sample({16, 24})) + sample({24})) + residual;
  start_profile();
  EXPECT_AGREES(y);
  const std::vector<KernelTime> kernels = stop_profile();
  ASSERT_FALSE(kernels.empty());
  EXPECT_EQ(kernels.back().name, "matmul+add+maximum+add");
  EXPECT_EQ(kernels.back().device, current_device().info().id);
}

struct Convolution {
  Shape image;
  Shape weight;
  Window window = {};
  std::int64_t groups = 1;
  bool transposed = false;

  [[nodiscard]] Twin of(const Twin& x, const Twin& w) const {
    return transposed ? conv_transpose(x, w, window, groups) : conv(x, w, window, groups);
  }
  [[nodiscard]] std::string label() const { return text_of(image) + text_of(weight); }
};

// A window is stride, dilation, padding before, padding after.
const Window same = {{}, {}, {1, 1}, {1, 1}};

/// One of each form that has a kernel or a path of its own.
std::vector<Convolution> forms() {
  return {
      {{2, 5, 41}, {7, 5, 3}, {{2}, {3}, {4}, {1}}},
      {{2, 3, 19, 23}, {16, 3, 3, 3}, {{2, 2}, {}, {1, 1}, {1, 1}}},
      {{1, 24, 13, 17}, {20, 24, 3, 3}, same},
      {{2, 18, 7, 9}, {33, 18, 1, 1}},
      {{2, 6, 9, 11}, {9, 2, 3, 2}, {{1, 2}, {2, 1}, {0, 2}, {3, 1}}, 3},
      {{2, 20, 11, 13}, {20, 1, 3, 3}, same, 20},
      {{1, 7, 53}, {7, 1, 5}, {{2}, {}, {2}, {2}}, 7},
      {{2, 12, 5, 7}, {12, 8, 2, 2}, {{2, 2}}, 1, true},
      {{1, 6, 29}, {6, 5, 8}, {{3}, {}, {2}, {3}}, 1, true},
      {{1, 8, 21}, {8, 1, 3}, {{2}, {}, {1}, {0}}, 8, true},
  };
}

void expect_convolutions(const std::vector<Convolution>& cases) {
  for (const Convolution& c : cases) {
    EXPECT_AGREES(c.of(sample(c.image), sample(c.weight)), c.label());
    EXPECT_AGREES(c.of(sample(c.image), constant(sample(c.weight))), c.label());
  }
}

TEST_P(EachFloat, ConvolutionForms) {
  for (const Convolution& c : forms()) {
    EXPECT_AGREES(c.of(sample(c.image, dtype), sample(c.weight, dtype)), c.label());
  }
}

TEST_P(EachDevice, ConvolutionEpilogues) {
  for (const Convolution& c : forms()) {
    const auto product = [&] { return c.of(sample(c.image), constant(sample(c.weight))); };
    Shape along_channels(c.image.size() - 1, 1);
    along_channels[0] = product().shape[1];
    expect_epilogues(product, along_channels, c.label());
  }
}

TEST_P(EachDevice, ConvolutionOfViews) {
  for (const Convolution& c : forms()) {
    for (const Twin& x : sample_views(c.image)) EXPECT_AGREES(c.of(x, sample(c.weight)), c.label());
    for (const Twin& w : sample_views(c.weight)) EXPECT_AGREES(c.of(sample(c.image), w), c.label());
  }
}

TEST_P(EachDevice, ConvolutionChannelCounts) {
  for (const std::int64_t n : {1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 48, 63, 64, 65, 96, 128, 130}) {
    expect_convolutions({{{1, n, 6, 7}, {131 - n, n, 3, 3}, same},
                         {{1, n, 6, 7}, {n, n, 1, 1}},
                         {{2, n, 6, 7}, {n, 1, 3, 3}, same, n}});
  }
}

TEST_P(EachDevice, ConvolutionWindows) {
  expect_convolutions({
      {{1, 4, 5, 5}, {3, 4, 5, 5}},
      {{1, 4, 1, 1}, {3, 4, 3, 3}, same},
      {{1, 4, 3, 4}, {5, 4, 2, 2}, {{}, {}, {5, 0}, {0, 6}}},
      {{2, 8, 9, 9}, {8, 8, 1, 1}, {{2, 3}}},
      {{1, 8, 5, 5}, {8, 8, 1, 1}, same},
      {{1, 8, 20, 21}, {4, 8, 2, 3}, {{5, 4}, {3, 2}}},
      {{1, 3, 32, 48}, {24, 3, 16, 16}, {{16, 16}}},
      {{1, 16, 4, 33}, {8, 16, 1, 7}, {{}, {}, {0, 3}, {0, 3}}},
      {{1, 1, 4000}, {22, 1, 400}, {{160}}},
      {{3, 8, 6, 6}, {12, 2, 1, 1}, {}, 4},
      {{1, 32, 6, 6}, {32, 16, 3, 3}, same, 2},
      {{1, 5, 8, 9}, {15, 1, 3, 3}, same, 5},
      {{1, 6, 8, 9}, {6, 1, 1, 1}, {}, 6},
      {{2, 16, 12, 37}, {16, 1, 5, 5}, {{2, 1}, {}, {2, 2}, {2, 2}}, 16},
      {{1, 12, 21, 22}, {12, 1, 7, 7}, {{1, 2}, {2, 3}, {6, 9}, {6, 9}}, 12},
      {{3, 96, 1, 1}, {24, 96, 1, 1}},
      {{0, 4, 5, 5}, {3, 4, 3, 3}},
      {{1, 0, 5, 5}, {3, 0, 3, 3}},
      {{1, 4, 5, 5}, {0, 4, 3, 3}},
  });
}

TEST_P(EachDevice, TransposedConvolutionWindows) {
  expect_convolutions({
      {{1, 4, 5, 6}, {4, 3, 3, 3}, {}, 1, true},
      {{1, 4, 5, 6}, {4, 3, 1, 1}, {}, 1, true},
      {{1, 4, 1, 1}, {4, 3, 4, 4}, {{2, 2}, {}, {1, 1}, {1, 1}}, 1, true},
      {{2, 5, 4, 5}, {5, 7, 3, 2}, {{2, 3}, {2, 2}, {1, 0}, {2, 1}}, 1, true},
      {{1, 3, 9}, {3, 4, 2}, {{5}}, 1, true},
      {{1, 3, 9}, {3, 4, 3}, {{2}, {}, {-3}, {-4}}, 1, true},
      {{1, 3, 9}, {3, 4, 1}, {{}, {}, {2}, {3}}, 1, true},
      {{1, 6, 4, 5}, {6, 4, 3, 3}, {{2, 2}, {}, {1, 1}, {0, 0}}, 2, true},
      {{1, 24, 30, 31}, {24, 1, 2, 2}, {{2, 2}}, 1, true},
      {{1, 32, 67}, {32, 16, 20}, {{10}, {}, {5}, {5}}, 1, true},
  });
}

TEST_P(EachDevice, LargeConvolutions) {
  expect_convolutions({
      {{1, 128, 1031}, {128, 128, 7}, {{}, {}, {3}, {3}}},
      {{1, 8, 33001}, {128, 8, 3}, {{}, {5}, {5}, {5}}},
      {{1, 3, 300, 301}, {16, 3, 3, 3}, {{2, 2}, {}, {1, 1}, {1, 1}}},
      {{1, 12, 150, 151}, {24, 12, 3, 3}, same},
      {{1, 16, 181, 183}, {96, 16, 1, 1}},
      {{1, 16, 150, 151}, {16, 1, 3, 3}, same, 16},
  });
}

// Between layers, the back end keeps a layout of its own.
TEST_P(EachDevice, ConvolutionsInAChain) {
  const auto weight = [](const Shape& shape) { return constant(sample(shape, f32, -0.3, 0.3)); };
  const Twin pixels = transpose(sample({2, 12, 14, 3}, u8), {0, 3, 1, 2});
  const Twin x = call("relu", conv(pixels * number(0x1p-8), weight({10, 3, 3, 3}), same));
  const Twin gate = call("sigmoid", conv(reduce("mean", x, {2, 3}, true), weight({10, 10, 1, 1})));
  const Twin low = conv(max_pool(x * gate, {2, 2}, {{2, 2}}), weight({10, 1, 3, 3}), same, 10);
  const Twin high = conv_transpose(low, weight({10, 5, 2, 2}), {{2, 2}});
  EXPECT_AGREES(softmax(reshape(concatenate({high, x}, 1), {2, 15, 168}), 1));
  EXPECT_AGREES(x);
}

TEST_P(EachFloat, Pooling) {
  const std::vector<Convolution> cases = {
      {{2, 5, 9, 11}, {2, 2}, {{2, 2}}},
      {{1, 16, 9, 11}, {3, 3}, same},
      {{1, 3, 12, 13}, {3, 2}, {{2, 3}, {2, 1}, {2, 0}, {1, 1}}},
      {{2, 130, 7, 7}, {7, 7}},
      {{2, 7, 41}, {4}, {{3}, {}, {1}, {2}}},
      {{0, 3, 4, 4}, {2, 2}},
  };
  for (const Convolution& c : cases) {
    // All negative, so that padding taken for zero would win.
    EXPECT_AGREES(max_pool(sample(c.image, dtype, -2, -1), c.weight, c.window), c.label());
    EXPECT_AGREES(average_pool(sample(c.image, dtype), c.weight, c.window), c.label());
  }
}

TEST_P(EachDevice, PoolingOfViewsAndBytes) {
  for (const Twin& view : sample_views({2, 3, 7, 9})) EXPECT_AGREES(max_pool(view, {3, 3}, same));
  EXPECT_AGREES(max_pool(sample({1, 3, 7, 9}, i8), {3, 3}, same));
  EXPECT_AGREES(average_pool(sample({1, 3, 7, 9}, u8), {3, 3}, same));
}

// A CPU's tiles apply the first functions themselves, where the columns fill them.
TEST(TileChain, AgreesWithEachKindOfOperand) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  for (const auto& [m, k, n] : std::to_array<std::array<std::int64_t, 3>>(
           {{1, 40, 64}, {101, 9, 48}, {53, 800, 192}, {300, 7, 800}, {7, 5, 16}})) {
    const auto product = [&] { return matmul(sample({m, k}), constant(sample({k, n}))); };
    const auto row = [&] { return constant(sample({n})); };
    const std::string label = text_of({m, k, n});
    EXPECT_AGREES(call("relu", sample({m, n}) + (row() * product() + row())), label);
    EXPECT_AGREES(call("minimum", call("relu", product() + number(0.5)), number(1.5)), label);
    EXPECT_AGREES(call("maximum", row(), product() + row()), label);
    EXPECT_AGREES(product() + row() + sample({m, 1}) + row(), label);
    EXPECT_AGREES(product() * row() + sample({m, n}) * row(), label);
    EXPECT_AGREES(product() + transpose(sample({n, m}), {1, 0}), label);
    EXPECT_AGREES(((product() * row() + row()) * row() + row()) * row() + row() + row(), label);
    const auto read_twice = [](const Twin& x) { return x * call("sigmoid", x); };
    EXPECT_AGREES(read_twice(product() + row()), label);
  }
  EXPECT_AGREES(matmul(sample({3, 13, 9}), sample({3, 9, 64})) + sample({64}) +
                sample({3, 13, 64}));
  for (const Convolution& c : std::vector<Convolution>{
           {{2, 12, 9, 7}, {96, 4, 3, 3}, same, 3}, {{1, 130, 9, 7}, {64, 130, 2, 3}, {{2, 1}}}}) {
    expect_epilogues([&] { return c.of(sample(c.image), constant(sample(c.weight))); },
                     {c.weight[0], 1, 1}, c.label());
  }
}

TEST_P(EachDevice, ReluAfterAProductKeepsNaN) {
  const Array rows = where(equal(reshape(arange(0, 7), {7, 1}), 3), std::nan(""), ones({7, 5}));
  const Array result = relu(matmul(rows, constant(ones({5, 64}))) + constant(ones({64})));
  const auto values = result.values<float>();
  for (std::size_t at = 0; at < values.size(); ++at) {
    EXPECT_TRUE(at / 64 == 3 ? std::isnan(values[at]) : values[at] == 6) << at;
  }
}

TEST(NarrowGroups, AgreeAtEverySize) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  for (const std::int64_t size : {2, 3, 4, 8}) {
    const std::int64_t groups = 96 / size;
    expect_convolutions({
        {{2, 96, 5, 17}, {96, size, 3, 3}, same, groups},
        {{1, 96, 7, 31}, {96, size, 2, 3}, {{2, 2}, {1, 2}, {3, 1}, {0, 6}}, groups},
        {{1, 96, 19}, {96, size, 4}, {{2}, {}, {1}, {1}}, groups, true},
        {{1, 3 * size, 4, 9}, {3 * size, size, 3, 3}, same, 3},
    });
  }
}

TEST(PictureConv, AgreesAtEveryBorder) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  expect_convolutions({
      {{2, 3, 21, 23}, {64, 3, 7, 7}, {{2, 2}, {}, {3, 3}, {3, 3}}},
      {{1, 4, 6, 3}, {5, 4, 2, 5}, {{1, 3}, {2, 1}, {1, 9}, {0, 8}}},
      {{1, 2, 3, 1}, {3, 2, 1, 5}, {{1, 5}, {}, {0, 7}, {0, 0}}},
      {{3, 1, 50}, {4, 1, 6}, {{}, {}, {5}, {0}}},
      {{1, 3, 5, 900}, {2, 3, 2, 200}, {{1, 70}}},
  });
  for (const Twin& x : sample_views({2, 3, 7, 9})) {
    EXPECT_AGREES(conv(x, constant(sample({8, 3, 5, 5})), same));
  }
}

TEST(WinogradConv, AgreesAtEverySizeAndPadding) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  for (const Convolution& c : std::vector<Convolution>{
           {{1, 16, 1, 1}, {16, 16, 3, 3}, same},
           {{3, 17, 3, 3}, {19, 17, 3, 3}},
           {{2, 24, 9, 4}, {48, 24, 3, 3}, {{}, {}, {0, 4}, {3, 0}}},
           {{1, 129, 5, 6}, {257, 129, 3, 3}, same},
           {{1, 300, 4, 3}, {16, 300, 3, 3}, same},
           {{2, 16, 23, 61}, {32, 16, 3, 3}, same},
           {{1, 16, 2, 131}, {130, 16, 3, 3}, same},
       }) {
    const auto product = [&] { return c.of(sample(c.image), constant(sample(c.weight))); };
    EXPECT_AGREES(product(), c.label());
    expect_epilogues(product, {c.weight[0], 1, 1}, c.label());
  }
}

TEST(WinogradConv, OnePixelSpoilsOnlyItsOwnWindows) {
  const DeviceScope scope(Device::open("cpu"));
  const Array clean = random::normal({1, 32, 9, 9});
  const Array weight = constant(random::normal({32, 32, 3, 3}) * 0.1);
  const Array y = reshape(arange(0, 9), {9, 1});
  const Array x = arange(0, 9);
  const Array channel = reshape(arange(0, 32), {32, 1, 1});
  for (const int place : {0, 3, 4}) {
    const Array at_place =
        logical_and(equal(abs(y - place) + abs(x - place), 0), equal(channel, 5));
    const Array near = less_equal(maximum(abs(y - place), abs(x - place)), 1);
    for (const double spike : {1e9, 3e38, HUGE_VAL, std::nan("")}) {
      const Array image = where(at_place, spike, clean);
      const Array expected = conv(astype(image, DType::f64), astype(weight, DType::f64), same);
      const Array result = conv(image, weight, same);
      EXPECT_LT(max(where(near, 0, abs(result - expected))).item<double>(), 1e-4) << spike;
      // Where an infinity is due, it has its sign.
      const Array wrong = logical_or(not_equal(isnan(result), isnan(expected)),
                                     logical_and(isinf(expected), not_equal(result, expected)));
      EXPECT_FALSE(any(wrong).item<bool>()) << spike;
    }
  }
}

TEST(SpectralConv, AgreesAtEveryWidthAndDilation) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  for (std::int64_t taps = 3; taps <= 15; ++taps) {
    const std::int64_t dilation = 1 + taps % 4;
    const std::int64_t reach = (taps - 1) * dilation;
    const Twin weight = constant(sample({48, 32, taps}));
    for (const std::int64_t length : {1, 97}) {
      const Window window{{}, {dilation}, {reach / 2}, {reach - reach / 2}};
      EXPECT_AGREES(conv(sample({2, 32, length}), weight, window) + sample({2, 48, length}),
                    text_of({taps, length}));
    }
    // The same weights, packed the plain way.
    EXPECT_AGREES(conv(sample({1, 32, 40}), weight, {{2}}));
  }
  EXPECT_AGREES(conv(sample({1, 32, 2000}), constant(sample({32, 32, 3})), {{}, {5}}));
}

TEST(SpectralConv, OneSampleSpoilsOnlyItsOwnWindows) {
  const DeviceScope scope(Device::open("cpu"));
  constexpr std::int64_t channels = 32;
  constexpr std::int64_t length = 200;
  constexpr std::int64_t place = 101;
  const Array clean = random::normal({1, channels, length});
  const Array at_place = equal(arange(0, length), place);
  for (const std::int64_t taps : {3, 7, 11}) {
    const Array weight = constant(random::normal({channels, channels, taps}) * 0.1);
    const Window causal{{}, {}, {taps - 1}, {0}};
    const Array expected = conv(astype(clean, DType::f64), astype(weight, DType::f64), causal);
    for (const double spike : {1e4, 1e9, 1e30, HUGE_VAL, std::nan("")}) {
      const Array error = abs(conv(where(at_place, spike, clean), weight, causal) - expected);
      for (const Array& outside : {slice(error, 2, 0, place), slice(error, 2, place + taps, {})}) {
        EXPECT_LT(max(outside).item<double>(), 1e-4) << spike << " with " << taps << " taps";
      }
    }
  }
}

}  // namespace
}  // namespace shoal::test
