// Activations in f16, and the kernels on matrix units where the GPU has them.

#include <shoal/nn.h>

#include <array>
#include <cmath>

#include "base/context.h"
#include "graph/compiled.h"
#include "graph/precision.h"
#include "ops/layers/layers.h"
#include "ops/layers/paged_cache.h"
#include "ops/linalg/quantized.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

/// f32 values that f16 holds, so that rounding a product's operands changes nothing.
Twin halves(const Shape& shape, double largest = 1) {
  return twin_of(sample(shape, f16, -largest, largest).values, shape);
}

/// Small whole numbers, whose sums f16 holds too.
Twin integers(const Shape& shape) { return twin_of(sample(shape, i32, -1, 1).values, shape); }

std::optional<Arrays> try_in_half(const std::function<Arrays()>& compute) {
  if (!can_round_activations()) return compute();
  return unless_overflow(Precision::f16, [&] {
    Arrays results = compute();
    eval(results);
    return results;
  });
}

Twin in_half(const std::function<Twin()>& compute) {
  std::optional<Twin> twin;
  EXPECT_TRUE(try_in_half([&] { return Arrays{twin.emplace(compute()).array}; }));
  return *twin;
}

#define EXPECT_IN_HALF(expression, ...) \
  EXPECT_AGREES(in_half([&] { return expression; }) __VA_OPT__(, ) __VA_ARGS__)

double relative_error(const Array& actual, const Array& expected) {
  const std::vector<double> wanted = read(expected);
  const std::vector<double> given = read(actual);
  double error = 0;
  double norm = 0;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    error = std::hypot(error, given.at(at) - wanted[at]);
    norm = std::hypot(norm, wanted[at]);
  }
  return error / norm;
}

/// Against the CPU in f32, which the twins check. A result has been rounded up to four times on its
/// way, each by at most 2^-11.
void expect_near_f32(const std::function<Arrays()>& compute, const std::string& label = "") {
  random::seed(1);
  const std::optional<Arrays> actual = try_in_half(compute);
  ASSERT_TRUE(actual) << label;
  const DeviceScope cpu(Device::open("cpu"));
  random::seed(1);
  const Arrays expected = compute();
  for (std::size_t at = 0; at < expected.size(); ++at) {
    EXPECT_LT(relative_error(actual->at(at), expected[at]), 0x1p-9) << label << " result " << at;
  }
}

TEST_P(GpuOnly, HalfMatmulSizes) {
  // Ragged edges, several bands of tiles, a few columns, and a depth that is split.
  constexpr auto sizes = std::to_array<std::array<std::int64_t, 3>>(
      {{64, 64, 128}, {131, 75, 259}, {1100, 8, 136}, {37, 24, 7}, {9, 5003, 20}, {3, 40, 50}});
  for (const auto [m, k, n] : sizes) {
    EXPECT_IN_HALF(matmul(halves({m, k}), halves({k, n})), text_of({m, k, n}));
  }
}

TEST_P(GpuOnly, HalfMatmulOperands) {
  const auto transposed = [](const Shape& shape) { return transpose(halves(shape), {1, 0}); };
  EXPECT_IN_HALF(matmul(transposed({43, 77}), halves({43, 52})));
  EXPECT_IN_HALF(matmul(halves({77, 43}), constant(transposed({52, 43}))));
  EXPECT_IN_HALF(matmul(transposed({43, 77}), transposed({52, 43})));
  EXPECT_IN_HALF(matmul(halves({2, 3, 19, 43}), halves({3, 43, 52})));
  EXPECT_IN_HALF(
      matmul(stride(halves({9, 99}), 1, 90, 43, -2), stride(halves({43, 60}), 1, 3, 52)));
  // Weights that f16 cannot hold keep the product in f32.
  EXPECT_IN_HALF(matmul(sample({9, 43}), constant(sample({43, 52}, f32, -1e-6, 1e-6))));
}

// A language model's file has each column's weights in a row, and they are read where they lie.
TEST_P(GpuOnly, HalfWeightsTimesFewRows) {
  for (const auto& [rows, depth, columns] :
       {std::tuple{1, 4128, 22}, {5, 96, 1040}, {20, 96, 72}}) {
    const Array x = halves({rows, depth}).array;
    const Array along = shoal::constant(astype(halves({columns, depth}).array, f16));
    const Array across = shoal::constant(astype(halves({depth, columns}).array, f16));
    expect_near_f32(
        [&] { return Arrays{shoal::matmul(x, shoal::transpose(along)), shoal::matmul(x, across)}; },
        text_of({rows, depth, columns}));
  }
}

TEST_P(GpuOnly, HalfLstm) {
  for (const auto& [steps, batch, units] : {std::tuple{9, 17, 256}, {11500, 2, 32}}) {
    const Array gates = halves({steps, batch, 2, 4 * units}).array;
    const Array weights = shoal::constant(halves({2, units, 4 * units}, 0.1).array);
    const Array state = halves({batch, 2, units}).array;
    const auto run = [&](const Array& given) {
      const LstmResult result = lstm(gates, given, state, state);
      return Arrays{result.outputs, result.cell};
    };
    expect_near_f32([&] { return run(weights); }, text_of({steps, batch, units}));
    if (steps > 9) continue;
    const bool is_kept = try_in_half([&] { return run(weights * 6e5); }).has_value();
    EXPECT_EQ(is_kept, !can_round_activations());
  }
}

// Sums of small whole numbers are exact in any order, so the CPU can check sizes that fill a GPU.
TEST_P(GpuOnly, HalfMatmulTiles) {
  const std::int64_t shrink = current_device().info().software ? 16 : 1;  // it has only one tile
  constexpr auto sizes = std::to_array<std::array<std::int64_t, 3>>(
      {{4096, 64, 1024}, {3152, 200, 768}, {1000, 96, 1021}, {24500, 72, 64}, {9000, 40, 32}});
  for (const auto [m, k, n] : sizes) {
    for (const int order : {0, 1, 2, 3}) {
      const auto operand = [](std::int64_t rows, std::int64_t columns, bool transposed) {
        return transposed ? shoal::transpose(integers({columns, rows}).array)
                          : integers({rows, columns}).array;
      };
      const Array a = operand(m / shrink, k, order % 2 == 1);
      const Array b = operand(k, n / shrink + (shrink > 1 ? 8 : 0), order > 1);
      const auto product = [&] { return Arrays{shoal::matmul(a, b)}; };
      const Array actual = try_in_half(product).value().front();
      const DeviceScope cpu(Device::open("cpu"));
      EXPECT_TRUE(read(actual) == read(product().front())) << text_of({m, k, n, order});
    }
  }
}

TEST_P(GpuOnly, HalfMatmulWithBlocks) {
  constexpr std::int64_t depth = 512;
  constexpr std::int64_t columns = 70;
  for (const BlockFormat format :
       {q8_0, q4_0, BlockFormat{.bits = 5, .has_offset = true, .blocks_in_super = 8},
        BlockFormat{.bits = 6, .block = 16, .blocks_in_super = 16}}) {
    const Shape shape{columns, format.column_bytes(depth)};
    auto bytes = sample(shape, u8, 0, 255).array.to_vector<std::uint8_t>();
    // The high bytes of the scales and offsets, which makes each about 0.0002.
    for (std::size_t block = 0; block < bytes.size(); block += format.super_bytes()) {
      const std::size_t first = block + (format.bits == 6 ? format.super_bytes() - 2 : 0);
      bytes[first + 1] = bytes[first + format.header_bytes() - 1] = 10;
    }
    const BlockMatrix matrix(shoal::constant(Array(bytes, shape)), format, depth);
    const Array rows = halves({19, depth}).array;
    expect_near_f32([&] { return Arrays{matrix.multiply(rows, false)}; },
                    std::to_string(format.bits) + " bits");
  }
}

TEST_P(GpuOnly, HalfConvolutions) {
  const Window padded{
      .stride = {2, 1}, .dilation = {1, 2}, .pad_before = {1, 2}, .pad_after = {0, 1}};
  EXPECT_IN_HALF(conv(halves({2, 40, 9, 11}), constant(halves({20, 40, 3, 2})), padded));
  EXPECT_IN_HALF(conv(halves({1, 3, 17, 15}), halves({20, 3, 5, 5}), padded));
  EXPECT_IN_HALF(conv(halves({1, 22, 70}), halves({14, 11, 3}), {}, 2));
  EXPECT_IN_HALF(conv(halves({1, 300, 9}), halves({20, 300, 7})));
  EXPECT_IN_HALF(conv_transpose(halves({2, 16, 21}), halves({16, 20, 8}), {.stride = {4}}));
  EXPECT_IN_HALF(conv_transpose(halves({1, 9, 5, 6}), halves({9, 20, 1, 3}), padded));
  EXPECT_IN_HALF(conv_transpose(halves({1, 9, 5, 6}), halves({9, 20, 3, 4}), {.stride = {2, 3}}));
}

TEST_P(GpuOnly, HalfResultsPassBetweenKernels) {
  const auto layer = [](const Twin& x, std::int64_t columns) {
    return matmul(x, constant(integers({x.shape.back(), columns}))) + integers({columns});
  };
  for (const std::int64_t rows : {2, 50}) {
    for (const std::int64_t width : {21, 72}) {
      EXPECT_IN_HALF(layer(call("relu", layer(integers({rows, 16}), width)), 24));
    }
    EXPECT_IN_HALF(layer(layer(integers({rows, 3000}), 16), 24));
  }
  const auto image = [] { return conv(integers({1, 8, 9, 7}), integers({16, 8, 1, 1})); };
  EXPECT_IN_HALF(conv(max_pool(image(), {2, 2}), integers({5, 16, 1, 1})));
  EXPECT_IN_HALF(conv(conv(image(), integers({16, 1, 3, 3}), {}, 16), integers({5, 16, 1, 1})));
  EXPECT_IN_HALF(conv(concatenate({image(), integers({1, 3, 9, 7})}, 1), integers({5, 19, 1, 1})));
  EXPECT_IN_HALF(reduce("mean", image(), {2, 3}));
  EXPECT_IN_HALF(reshape(image(), {16, 63}) * sample({63}));
}

TEST_P(GpuOnly, HalfNormsAndTheirGradients) {
  const Arrays inputs{sample({33, 24}).array, sample({24, 40}).array, sample({40}).array};
  const Array after = sample({40, 16}).array;
  expect_near_f32([&] {
    const auto loss = [&](const Arrays& x) {
      return sum(
          square(shoal::matmul(shoal::layer_norm(shoal::matmul(x[0], x[1]), x[2], 0), after)));
    };
    return value_and_grad(loss, inputs).second;
  });
}

TEST_P(GpuOnly, ActivationsAreStoredInHalf) {
  // 2049 lies between two values of f16.
  const Array row = Array(std::vector(8, 1.0F), {1, 8});
  const auto largest = [&](std::int64_t columns) {
    const Array weights(std::vector(8 * columns, 256.0F), {8, columns});
    return try_in_half([&] { return Arrays{max(shoal::matmul(row, weights) + 1)}; })
        ->front()
        .item<float>();
  };
  EXPECT_EQ(largest(16), can_round_activations() ? 2048 : 2049);
  EXPECT_EQ(largest(2), 2049);
}

TEST_P(GpuOnly, AnOverflowNeverReachesAResult) {
  const Array x = sample({9, 16}, f32, 100, 200).array;
  const Array weights = constant(sample({16, 16}, f32, 100, 200).array);
  // The tanh would hide an infinity.
  const auto stored = [&] { return Arrays{tanh(max(shoal::matmul(x, weights)) * 1e-6)}; };
  const auto read_midway = [&] {
    const Array largest = max(shoal::matmul(x, weights));
    return in_context("a node", [&] { return Arrays{largest.item<float>()}; });
  };
  for (const std::function<Arrays()>& compute :
       std::vector<std::function<Arrays()>>{stored, read_midway}) {
    EXPECT_EQ(try_in_half(compute).has_value(), !can_round_activations());
    const ModelPrecision precision(Precision::f16);
    const Arrays results = precision.run([&] {
      Arrays arrays = compute();
      eval(arrays);
      return arrays;
    });
    EXPECT_LT(relative_error(results[0], compute()[0]), 1e-3);
  }
  EXPECT_IN_HALF(matmul(halves({9, 16}), halves({16, 16})));
}

struct Heads {
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t features;
  std::int64_t value_features = features;
  std::int64_t key_heads = 2;

  /// Later keys score higher, so that a query's peak has to rise.
  [[nodiscard]] Arrays sampled() const {
    Twin key = halves({1, key_heads, keys, features}, 0.25);
    for (std::size_t at = 0; at < key.values.size(); ++at) {
      if (static_cast<std::int64_t>(at) / features % keys > keys / 2) key.values[at] *= 16;
    }
    return {halves({1, 2, queries, features}, 4).array, twin_of(key.values, key.shape).array,
            halves({1, key_heads, keys, value_features}).array};
  }
};

void expect_attention(const Heads& heads, const nn::AttentionOptions& options,
                      bool with_gradients) {
  const Arrays inputs = heads.sampled();
  const Array pull = halves({1, 2, heads.queries, heads.value_features}).array;
  const auto attend = [&](const Arrays& x) { return nn::attention(x[0], x[1], x[2], options); };
  expect_near_f32(
      [&] {
        if (!with_gradients) return Arrays{attend(inputs)};
        return value_and_grad([&](const Arrays& x) { return sum(attend(x) * pull); }, inputs)
            .second;
      },
      text_of({heads.queries, heads.keys, heads.features}));
}

TEST_P(GpuOnly, HalfPagedCache) {
  const CachedHeads heads{.heads = 6, .kv_heads = 2, .features = 24};
  constexpr int length = 20;
  std::vector<std::int32_t> places;
  // The sequence has the pages 2 and 0.
  for (int at = 0; at < length; ++at) places.insert(places.end(), {(32 + at) % 48, at, 2, 0});
  const auto attend = [&](const Array& rows) {
    const CachedRows step{heads, rows, Array(places, {length, 4}), zeros({length, 2})};
    const Array cache = empty_cache(heads, 3, can_round_activations() ? f16 : f32);
    return Arrays{attend_to_cache(write_cache(cache, step, 1), step, 1, 1, 0).result};
  };
  const Array rows = sample({length, heads.row_length()}, f32, -1, 1).array;
  expect_near_f32([&] { return attend(rows); });
  EXPECT_EQ(try_in_half([&] { return attend(rows * 1e6); }).has_value(), !can_round_activations());
}

TEST_P(GpuOnly, HalfAttention) {
  expect_attention({1, 1, 24}, {}, false);
  expect_attention({70, 201, 24}, {}, false);
  expect_attention({70, 201, 24}, {.causal = true}, false);
  expect_attention({70, 201, 24, 24, 1}, {}, false);
  expect_attention({33, 150, 128, 72}, {.mask = sample({33, 150}).array}, false);
  expect_attention({33, 148, 128, 72}, {.mask = sample({1, 148}).array}, false);
  // Whole tiles are hidden, before and after a query's own keys.
  const Array distance = abs(expand_dims(arange(0, 70), {1}) - arange(0, 200) + 70);
  for (const float low : {-INFINITY, -3.4e38F}) {
    expect_attention({70, 200, 24}, {.mask = where(less(distance, 9), 0.0F, low)}, false);
  }
  expect_attention({20, 140, 256}, {.causal = true}, false);
}

TEST_P(GpuOnly, HalfAttentionGradients) {
  expect_attention({70, 150, 16, 8}, {}, true);
  expect_attention({150, 150, 16, 8, 1}, {.causal = true}, true);
  expect_attention({70, 70, 16, 8}, {.causal = true, .dropout = 0.25}, true);
  expect_attention({33, 70, 136, 8}, {.mask = sample({33, 70}).array}, true);
}

TEST_P(GpuOnly, TrainingInHalfFollowsF32) {
  const Array inputs = sample({64, 16}).array;
  const Array targets = sample({64, 16}).array;
  const Weights start{{"up", sample({16, 32}).array}, {"down", sample({32, 16}).array}};
  // Gradients that f16 would flush to zero; ones that overflow at the first scales; and
  // activations that overflow at any.
  for (const auto [loss_factor, input_factor] :
       std::to_array<std::array<double, 2>>({{1e-6, 1}, {1e3, 1}, {1e-10, 1e5}})) {
    const auto loss = [&](const Weights& w, const Arrays& batch) {
      const Array hidden = gelu(shoal::matmul(batch[0], w.at("up")));
      return mean(square(shoal::matmul(hidden, w.at("down")) - batch[1])) * loss_factor;
    };
    const auto change = [&](Precision precision) {
      nn::Trainer trainer(loss, {start}, nn::Sgd{}, {}, precision);
      trainer.step({{inputs * input_factor, targets}}, 1 / loss_factor);
      return trainer.state().weights.at("up") - start.at("up");
    };
    EXPECT_LT(relative_error(change(Precision::f16), change(Precision::f32)), 0x1p-9)
        << loss_factor;
  }
}

}  // namespace
}  // namespace shoal::test
